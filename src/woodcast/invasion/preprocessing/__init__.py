"""From users' tables to validated species data."""
