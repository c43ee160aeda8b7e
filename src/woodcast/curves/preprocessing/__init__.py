"""Conversion of the user's tables to validated data."""
