#!/usr/bin/env bash
# Starts a one-node Slurm on loopback, runs a config through profiles/slurm, and compares its tables
# with those of a local run.
#
#   .ci/slurm.sh [CONFIG]     the demo by default
#
# Needs root, the active .venv, and Debian's slurmctld, slurmd, slurm-client and munge.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
config=$(realpath "${1:-$root/config/config.yaml}")

# The executor's jobs do not see SLURM_CONF, so the file has to be in Slurm's default location.
conf=/etc/slurm/slurm.conf
if [ -e "$conf" ] || [ -L "$conf" ] || [ -n "${SLURM_CONF:-}" ] || pidof -q slurmctld slurmd; then
  echo "This machine already has a Slurm configuration or daemon. Nothing was changed." >&2
  exit 1
fi

work=$(mktemp -d)
chmod 755 "$work"
daemons=()
stop_daemons() {
  scancel --me 2>/dev/null || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  if grep -qF "$work" "$conf" 2>/dev/null; then rm "$conf"; fi
  rm -rf "$work"
}
trap stop_daemons EXIT

mkdir "$work/state" "$work/spool"
set -o noclobber
cat >"$conf" <<CONF
ClusterName=woodcast
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MinJobAge=3600
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=$(awk '/MemTotal/ {print int($2 / 1100)}' /proc/meminfo)
PartitionName=test Nodes=localhost Default=YES MaxTime=INFINITE State=UP
CONF

wait_until() {
  for _ in $(seq 60); do "$@" && return; sleep 0.5; done
  tail -n 20 "$work"/*.log >&2
  return 1
}
is_idle() { [ "$(sinfo --noheader --format %t 2>/dev/null)" = idle ]; }
mungekey --create --keyfile "$work/munge.key"
munged --foreground --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
  --pid-file "$work/munge.pid" --seed-file "$work/munge.seed" >"$work/munge.log" 2>&1 &
daemons+=($!)
wait_until test -S "$work/munge.socket"
slurmctld -D >"$work/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D -N localhost >"$work/slurmd.log" 2>&1 &
daemons+=($!)
wait_until is_idle

run_workflow() {
  mkdir "$work/$1"
  (cd "$work/$1" && snakemake --snakefile "$root/Snakefile" --configfile "$config" "${@:2}" >run.log 2>&1) ||
    { tail -n 60 "$work/$1/run.log" >&2; return 1; }
}
run_workflow local --cores all
# This Slurm keeps no accounts, and answers at once.
run_workflow cluster --profile "$root/profiles/slurm" --slurm-status-command squeue --slurm-no-account \
  --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2

submitted=$(grep -c "has been submitted with SLURM jobid" "$work/cluster/run.log")
tables=0
for table in "$work"/local/results/*/tables/*.csv; do
  cmp "$table" "${table/"$work"\/local/$work/cluster}"
  tables=$((tables + 1))
done
echo "Slurm ran $submitted jobs, and all $tables tables equal those of the local run."
