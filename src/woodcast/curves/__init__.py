"""Hierarchical height-growth curves predicted from traits (Thomas, Yen & Vesk 2019)."""
