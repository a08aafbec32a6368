#!/usr/bin/env bash
# with_slurm.sh SCRATCH COMMAND...: run a command beside a one-node Slurm.
# Call it under `unshare --net --mount`, so that the daemons have only a private loopback.
set -euo pipefail
scratch=$1
shift
host=$(hostname -s)

ip link set lo up
ip address add 127.0.0.2/8 dev lo # name lookup needs an address besides 127.0.0.1
mkdir -p "$scratch"/{etc,state,spool}
cat >"$scratch/etc/slurm.conf" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=$host NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
# Job steps do not inherit SLURM_CONF, so the file must be where Slurm looks by itself.
mount --bind "$scratch/etc" /etc/slurm

daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null; wait' EXIT
start() {
    "$@" >"$scratch/$1.log" 2>&1 &
    daemons+=($!)
}
await() {
    for _ in $(seq 150); do "$@" && return; sleep 0.2; done
    cat "$scratch"/*.log
    return 1
}
is_idle() { [ "$(sinfo --noheader --format %T 2>/dev/null)" = idle ]; }

(umask 077 && head --bytes 128 /dev/urandom >"$scratch/munge.key")
start munged --foreground --force --key-file "$scratch/munge.key" --socket "$scratch/munge.socket" \
    --pid-file "$scratch/munge.pid" --seed-file "$scratch/munge.seed"
await test -S "$scratch/munge.socket"
start slurmctld -D -c
start slurmd -D -c
await is_idle
"$@"
