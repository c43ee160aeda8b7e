"""Scores, intervals, tests, result tables and findings."""
