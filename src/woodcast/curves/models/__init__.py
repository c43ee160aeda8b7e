"""The curve forms, the hierarchical model, its sampler and its posterior."""
