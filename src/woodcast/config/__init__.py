"""Base models of the config, and the manifest of public data sets."""
