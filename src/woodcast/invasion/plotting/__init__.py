"""Figures. They read saved results and fit nothing."""
