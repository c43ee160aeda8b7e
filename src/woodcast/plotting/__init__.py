"""The style, layout and export that all figures share."""
