"""Scores, rankings, posterior summaries, predictions and findings."""
