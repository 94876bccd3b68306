#!/usr/bin/env bash
# Starts a real Slurm of four nodes on this machine's loopback, runs every script of slurm/ under it,
# and stops it. Needs root, Open MPI, and Debian's slurmctld slurmd slurm-client munge libpmix-dev.
# Takes about three minutes, most of them spent waiting for a time limit.
#
#   ISOBAR=target/release/isobar validate/machine/slurm.sh
set -euo pipefail

ISOBAR=$(realpath "$(command -v "${ISOBAR:-isobar}")")
scripts=$(realpath "$(dirname "$0")/../../slurm")
work=$(mktemp -d)
daemons=()
export ISOBAR SLURM_CONF=$work/slurm.conf
# The nodes share one machine, and their GPUs are empty files.
export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1 ISOBAR_DEVICE=cpu

stop() {
    scancel --partition=all || true
    for _ in {1..20}; do [[ -n $(squeue -h) ]] && sleep 0.5; done
    kill "${daemons[@]}" || true
    wait
    rm -rf "$work"
}

start() {
    "$@" >>daemons.log 2>&1 &
    daemons+=($!)
}

fail() {
    echo "FAIL  $1"
    tail -n 20 ./*.log
    exit 1
}

cd "$work"
mkdir state n{1..4}
touch gpu
(umask 077 && head -c 128 /dev/urandom >key)
echo "Name=gpu File=$work/gpu" >gres.conf
cat >slurm.conf <<END
ClusterName=loopback
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=17000
SlurmUser=root
AuthInfo=socket=$work/munge.sock,cred_expire=10
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/%n
SlurmctldPidFile=$work/controller.pid
SlurmdPidFile=$work/%n.pid
TmpFS=$work/%n
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=2
MpiDefault=pmix
GresTypes=gpu
NodeName=DEFAULT CPUs=2 Gres=gpu:1
$(for n in {1..4}; do echo "NodeName=n$n NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=1700$n"; done)
PartitionName=all Nodes=n[1-4] Default=YES
END
cat >wave.nl <<'END'
&ctl_nl
  test_case = 'jw_baroclinic', u_perturb = 1, theta_hydrostatic_mode = .true.
  ne = 3, tstep = 900, nmax = 8, rsplit = 2, statefreq = 9999, qsize = 1, limiter_option = 9
  hypervis_order = 2, nu = 1e18
/
&analysis_nl output_frequency = 4 /
&isobar_nl nlev = 8 /
END

trap stop EXIT
start munged -F -f --key-file=key --socket="$work/munge.sock" --pid-file=munge.pid --seed-file=munge.seed
sleep 1
start slurmctld -D
for n in {1..4}; do start slurmd -D -N "n$n"; done
sinfo >/dev/null || fail "the controller did not come up"
for _ in {1..60}; do [[ $(sinfo -h -t idle -o %D) == 4 ]] && break || sleep 0.5; done
[[ $(sinfo -h -t idle -o %D) == 4 ]] || fail "the nodes did not come up"
sinfo --version

# same WHAT A B: every data file of folder A is in folder B, byte for byte.
same() {
    for file in "$2"/state.h5 "$2"/*.nc; do cmp "$file" "$3/${file##*/}" || fail "$1"; done
    echo "PASS  $1"
}

# batch SCRIPT 'SBATCH OPTIONS' ARGUMENTS...
batch() {
    local script=$1 options
    read -ra options <<<"$2"
    shift 2
    timeout 600 sbatch --quiet --wait --output="$script.log" "${options[@]}" "$scripts/$script.sbatch" "$@" ||
        fail "$script.sbatch"
}

srun -N1 -n1 "$ISOBAR" run wave.nl --out one >srun.log 2>&1 || fail "srun -N1"
srun -N2 -n3 "$ISOBAR" run wave.nl --out two >srun.log 2>&1 || fail "srun -N2"
grep -q '"ranks": 3' two/report.json || fail "srun -N2 did not give three ranks"
same "srun -N1 and srun -N2 give byte-identical files" one two

for interface in none pmi2; do
    status=0
    srun --mpi=$interface -N2 -n2 "$ISOBAR" run wave.nl --out wrong >wrong.log 2>&1 || status=$?
    [[ $status != 0 && ! -e wrong ]] && grep -q -- --mpi=pmix wrong.log || fail "srun --mpi=$interface"
    echo "PASS  srun --mpi=$interface stops with status $status, and names the fix"
done

srun -N2 -n3 "$ISOBAR" verify wave.nl --out verified >verify.log 2>&1 || fail "verify under srun"
echo "PASS  verify under srun: $(grep ' passed, ' verify.log)"

batch cpu "--ntasks-per-node=1 --cpus-per-task=2" wave.nl --out cpu
same cpu.sbatch one cpu
batch gpu "--ntasks-per-node=1 --gpus-per-node=1" wave.nl --out on-gpu
same "gpu.sbatch, computing on the CPU" one on-gpu
batch tune-then-run "--ntasks-per-node=1 --cpus-per-task=2" wave.nl --out tuned
same tune-then-run.sbatch one tuned
batch scaling "--ntasks-per-node=1" wave.nl scaling
same scaling.sbatch one scaling/4

# Slurm looks at time limits every 30 s, so the signal comes 10 to 40 s into a run that is paced to take 45.
batch long "--ntasks-per-node=1 --time=2 --signal=USR1@80" wave.nl long --set nmax=360 --slow-down 0:remap:250
grep -q "Stopped by a signal" long.log || fail "long.sbatch was never signalled"
"$ISOBAR" run wave.nl --set nmax=360 --out unbroken >unbroken.log
"$ISOBAR" compare unbroken long >compare.log || fail "long.sbatch"
echo "PASS  long.sbatch, in $(grep -c "state.h5 and report.json" long.log) jobs"
