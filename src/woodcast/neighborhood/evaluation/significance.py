"""The thresholds that turn a test into an answer."""

SIGNIFICANCE_LEVEL = 0.05
# The quantiles of a crowding index that stand for a sparse and a crowded neighborhood.
CONTRAST_QUANTILES = (0.1, 0.9)
# The answer is "no" if growth is shown to change by less than this fraction between those quantiles.
NEGLIGIBLE_CHANGE = 0.1
