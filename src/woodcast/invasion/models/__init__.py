"""The screening models: one entry each in `registry`, behind the interface in `interface`."""
