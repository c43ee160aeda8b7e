"""File readers, writers and serialization."""
