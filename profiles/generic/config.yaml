# snakemake --profile profiles/generic
# For any scheduler with a submit command that takes a job script and prints the job's id.
# The commands below are for PBS; docs/running.md has those for SGE and LSF.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -j oe -o /dev/null -N woodcast
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime=$(({resources.runtime} * 60))
# Without a status command, Snakemake waits for ever for a job that the scheduler killed.
cluster-generic-status-cmd: status-pbs.sh
cluster-generic-cancel-cmd: qdel
default-resources:
  mem_mb: 2000
  runtime: 30
jobs: 100
# A job that asks for more cores than a node has would wait for ever. Raise this on larger nodes.
max-threads: 2
local-cores: 2
# A job that runs out of memory or time is submitted again with twice as much.
retries: 2
# Seconds to wait for a finished job's files to show on a shared file system.
latency-wait: 60
