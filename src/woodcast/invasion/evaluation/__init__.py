"""Thresholds, decisions, error rates, significance tests and findings."""
