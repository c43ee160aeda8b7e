#!/usr/bin/env bash
# Prints running, success or failed for a PBS Pro, OpenPBS or Torque job.
# A job that the scheduler has forgotten counts as a success: Snakemake then fails it if an output is missing.

# PBS Pro shows a finished job only with -x, which means XML to Torque.
report=$(qstat -f "$1" 2>&1) || report+=$'\n'$(qstat -x -f "$1" 2>&1)
state=$(sed -n 's/^ *job_state = //p' <<<"$report")
exit_status=$(sed -n 's/^ *[Ee]xit_status = //p' <<<"$report")

case $state in
  F | C | X) [[ $exit_status == 0 ]] && echo success || echo failed ;;
  "") grep -qiE 'unknown job|has finished' <<<"$report" && echo success || echo running ;; # else unreachable
  *) echo running ;;
esac
