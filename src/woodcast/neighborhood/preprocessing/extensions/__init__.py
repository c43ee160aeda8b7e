"""Validation of the inputs of survival, similarity and thinning."""
