"""The growth models, their common interface and registry, and their ensemble."""
