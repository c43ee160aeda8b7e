"""Downloads of the public data sets, and one preparation recipe for each."""
