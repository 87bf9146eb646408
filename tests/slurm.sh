#!/usr/bin/env bash
# Runs a sweep through a real one-node SLURM, compares it with the local result, and checks that a
# cancelled job is reported. On demand, as root, with Debian's slurm-wlm, munge and iproute2:
#   make install && sudo tests/slurm.sh
# The daemons live in their own network and process namespaces, which have only loopback.
set -euo pipefail
if [ $$ != 1 ]; then
    exec unshare --net --pid --fork --kill-child --mount-proc bash "$0"
fi
PATH=$(cd "$(dirname "$0")/.." && pwd)/.venv/bin:$PATH
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # SLURM's name lookups want an address besides 127.0.0.1

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir state spool
export SLURM_CONF=$scratch/slurm.conf
cat > slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
SlurmdUser=root
AuthInfo=socket=$scratch/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=localhost Default=YES State=UP
PartitionName=unlisted Nodes=localhost Hidden=YES State=UP
CONF
chmod 755 "$scratch"
mungekey --create --keyfile munge.key
munged --key-file "$scratch/munge.key" --socket "$scratch/munge.socket" \
    --pid-file "$scratch/munge.pid" --log-file "$scratch/munge.log" --seed-file "$scratch/munge.seed"
slurmctld
slurmd -N localhost
timeout 60 bash -c 'until sinfo --noheader | grep -q idle; do sleep 1; done'

sweep=(-m task=benchmark nia=pearson,clr_mi,genie3 nia.trees=50 task.n_samples=20,50 fresh=true)
nia "${sweep[@]}" task.repetitions=5 hydra.sweep.dir=local
nia "${sweep[@]}" task.repetitions=5 hydra.sweep.dir=slurm hydra/launcher=submitit_slurm \
    hydra.launcher.partition=unlisted
python - <<'PYTHON'
import pandas as pd

local, slurm = (pd.read_csv(f"{name}/summary.csv") for name in ("local", "slurm"))
same = [column for column in local if "seconds" not in column]
pd.testing.assert_frame_equal(local[same], slurm[same], check_exact=True)
assert (slurm["state"] == "done").all()
print("The SLURM sweep matches the local one.")
PYTHON

nia -m task=benchmark nia=pearson,genie3 hydra.sweep.dir=killed hydra/launcher=submitit_slurm &
timeout 120 bash -c 'until [ -e killed/0/report.html ]; do sleep 1; done'
scancel --signal=KILL --name=nia
if wait $!; then
    echo "A sweep with a killed job must exit non-zero." >&2
    exit 1
fi
grep -q "ended without a result" killed/1/error.txt
test -s killed/report.html
echo "A killed job is reported, and the others' report is written."
