"""Growth curves, neighborhood growth and invasion screening of woody plants."""

__version__ = "0.1.0"
