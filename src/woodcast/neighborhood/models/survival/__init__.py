"""Models of death in a census interval."""
