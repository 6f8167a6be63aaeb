#!/bin/bash
# Runs examples/slurm/quarrel-array on a real one-node Slurm, and checks the merged result.
# Needs root, slurm-wlm, munge, iproute2 and python3. The cluster lives in namespaces of its own, so
# it has no network, and its daemons end with this script.
#
#   bench/slurm.sh [PATH TO QUARREL]
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
QUARREL=$(realpath "${1:-$root/build/quarrel}")
export QUARREL
if [[ $$ != 1 ]]; then
    exec unshare --net --uts --pid --fork --kill-child --mount-proc "$0" "$QUARREL"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"

# Slurm resolves names only on a machine that has an address besides 127.0.0.1.
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo

export SLURM_CONF=$work/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
NodeName=localhost NodeAddr=127.0.0.1 CPUs=1
PartitionName=all Nodes=localhost Default=YES
END
mkdir state spool
mungekey --create --keyfile munge.key
munged --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munge.pid" --log-file "$work/munge.log" --seed-file "$work/munge.seed"
slurmctld
slurmd

"$root/examples/slurm/quarrel-array" 3 "my campaign" --time=5 -- \
    pickle -t /usr/bin/python3 --cases 2000
for _ in $(seq 300); do
    [[ $(squeue --noheader) ]] || break
    sleep 1
done

scontrol --oneliner show jobs | grep -o 'JobName=[^ ]*\|JobState=[^ ]*' | paste - - | tee states
grep -ho 'seed [0-9]*' "my campaign"/logs/*.log | sort -u | tee seeds
cat "my campaign"/logs/*-merge.log
[[ $(grep -c COMPLETED states) == 4 && $(wc -l <seeds) == 3 ]]
grep -q '"cases": 6000,' "my campaign/merged/stats.json"
[[ -s "my campaign/merged/report.html" ]]
echo "Slurm: three tasks with three seeds were merged, each case counted once."
