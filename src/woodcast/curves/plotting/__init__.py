"""The functions of the figures in `outputs.FIGURES`."""
