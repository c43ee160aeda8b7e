"""The PyMC model's log density: its graphs, their compilation, and nutpie's chains on it."""
