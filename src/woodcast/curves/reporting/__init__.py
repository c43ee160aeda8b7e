"""The text of the report: cautions, methods and the comparison with the paper."""
