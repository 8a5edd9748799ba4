#!/usr/bin/env bash
# Runs a command beside a Slurm cluster of one node, with a pretended GPU, kept in the current folder.
# Start it with `unshare --net --mount`, so that its loopback and its settings are its own.
set -euo pipefail
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # without a second address, getaddrinfo finds no IPv4
mkdir state spool
mount --bind . /etc/slurm  # since Snakemake hides SLURM_CONF from its jobs
cat > slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/pgid
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=node NodeAddr=127.0.0.1 CPUs=8 RealMemory=20000 Gres=gpu:1
PartitionName=gpu Nodes=node Default=YES
CONF
echo "Name=gpu File=/dev/zero" > gres.conf
mungekey --create --keyfile munge.key

trap 'kill $(jobs -p); wait' EXIT
munged --foreground --force --key-file "$PWD/munge.key" --socket "$PWD/munge.socket" --pid-file "$PWD/munge.pid" \
  --seed-file "$PWD/munge.seed" &> munged.log &
for _ in {1..50}; do [[ -S munge.socket ]] || sleep 0.1; done
slurmctld -D &> slurmctld.log &
slurmd -D -N node &> slurmd.log &
for _ in {1..100}; do [[ $(sinfo --noheader --format=%T) == idle ]] || sleep 0.1; done
"$@"
scontrol --oneliner show jobs > shown_jobs.txt
