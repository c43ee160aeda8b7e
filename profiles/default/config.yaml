# Snakemake applies this to runs from the root Snakefile, beside any --profile. It affects only speed.

# The greedy scheduler starts at once and keeps to priorities; the default one calls a solver every round.
scheduler: greedy
