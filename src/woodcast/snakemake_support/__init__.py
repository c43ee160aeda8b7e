"""The job wrapper, rule helpers, hashing and resources. No other package knows Snakemake."""
