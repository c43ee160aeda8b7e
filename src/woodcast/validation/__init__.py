"""Typed input tables, error and exclusion collectors, and name matching."""
