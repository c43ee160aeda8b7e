"""Tree growth from mapped neighbors, after Graham et al. (2021)."""
