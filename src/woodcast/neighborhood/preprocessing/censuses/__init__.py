"""The censuses of a plot: their numbering, their mutual consistency, and the area that each covers."""
