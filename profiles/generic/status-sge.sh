#!/usr/bin/env bash
# Prints running, success or failed for a Grid Engine job.
# A job without an accounting record counts as a success: Snakemake then fails it if an output is missing.

if report=$(qstat -j "$1" 2>&1); then
  # A job in the error state stays queued until it is deleted.
  if grep -q '^error reason' <<<"$report"; then
    qdel "$1" >/dev/null
    echo failed
  else
    echo running
  fi
elif ! grep -qi 'do not exist' <<<"$report"; then
  echo running # the scheduler is unreachable
elif qacct -j "$1" 2>/dev/null | grep -qE '^(failed|exit_status) +[1-9]'; then
  echo failed
else
  echo success
fi
