# snakemake --profile profiles/slurm
# Each heavy rule declares its own threads, memory and runtime.
executor: slurm
default-resources:
  # Fill in these two, and remove the #. Without them, Slurm's defaults for your user apply.
  # slurm_partition: your_partition
  # slurm_account: your_account
  mem_mb: 2000
  runtime: 30
# Remove the # if `sacct` answers that accounting is disabled, or Snakemake never sees a job end.
# slurm-status-command: squeue
jobs: 100
# A job that asks for more cores than a node has would wait for ever. Raise this on larger nodes.
max-threads: 2
local-cores: 2
# A job that runs out of memory or time is submitted again with twice as much.
retries: 2
# Seconds to wait for a finished job's files to show on a shared file system.
latency-wait: 60
