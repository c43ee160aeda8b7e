#!/usr/bin/env bash
# Prints running, success or failed for an LSF job, given its ID or bsub's line "Job <ID> is submitted ...".
# A job that the scheduler has forgotten counts as a success: Snakemake then fails it if an output is missing.

[[ $1 =~ [0-9]+ ]]
case $(bjobs -noheader -o stat "${BASH_REMATCH[0]}" 2>&1) in
  DONE* | *"not found"*) echo success ;;
  EXIT* | ZOMBI*) echo failed ;;
  *) echo running ;;
esac
