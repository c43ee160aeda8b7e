"""Tests, scores and findings of survival, similarity and thinning."""
