"""Figures of saved results."""
