#!/usr/bin/env bash
# On a machine with a GPU: verify with and without a fault, both exchange paths, the profile, and tune.
# The first MPI on the path must not be GPU-aware. AWARE_MPI is the prefix of a CUDA-aware Open MPI 5,
# such as conda-forge's.
#
#   ISOBAR=target/release/isobar AWARE_MPI=/opt/openmpi validate/machine/self-checks-on-gpu.sh
set -uo pipefail

isobar=${ISOBAR:-isobar}
configs=$(dirname "$0")/../../configs/bench
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ISOBAR_DEVICE=gpu
small=("$configs/gpu-ne4-q0.nl" --set qsize=2 --set nmax=8)
failures=0

# expect STATUS TITLE COMMAND...
expect() {
    local status=$1 title=$2 begun=$SECONDS
    shift 2
    printf '\n== %s\n' "$title"
    timeout 120 "$@"
    local got=$?
    [[ $got == "$status" ]] || failures=$((failures + 1))
    echo "== status $got, expected $status, $((SECONDS - begun)) s"
}

expect 1 "verify, with a fault" "$isobar" verify "${small[@]}" --out "$work" --inject-fault
expect 0 "only the fault failed" grep -c '"failed": 1,' "$work/verify.json"
expect 2 "device buffers are refused" mpirun -n 2 "$isobar" run "${small[@]}" --out "$work/no" --set gpu_aware_mpi=true
expect 0 "staged, with a slow rank" mpirun -n 2 "$isobar" run "${small[@]}" --out "$work/staged" \
    --set profile=true --slow-down 1:remap:20

if [[ -n ${AWARE_MPI:-} ]]; then
    aware=(env "LD_LIBRARY_PATH=$AWARE_MPI/lib:${LD_LIBRARY_PATH:-}" "$AWARE_MPI/bin/mpirun" --oversubscribe
        --mca opal_cuda_support 1 --mca pml ob1 --mca btl "self,sm,smcuda")
    expect 0 "device buffers" "${aware[@]}" -n 2 "$isobar" run "${small[@]}" --out "$work/device"
    expect 0 "they were used" grep '"gpu_aware_mpi": true' "$work/device/report.json"
    expect 0 "the same bytes" cmp "$work"/{staged,device}/state.h5
    expect 0 "verify on device buffers" "${aware[@]}" -n 3 "$isobar" verify "${small[@]}" --out "$work" \
        --only ranks,partition,buffers,disorder,poison,restart,profile
else
    echo "SKIPPED device buffers: AWARE_MPI is not set"
fi

large=("$configs/gpu-ne30-q10.nl" --out "$work/large")
expect 0 "tune at ne=30" "$isobar" tune "${large[@]}" --write "$work/tuning.nl"
expect 0 "the tuning" cat "$work/tuning.nl"
expect 0 "a tuned run, profiled" "$isobar" run "${large[@]}" --tuning "$work/tuning.nl" --set profile=true

printf '\n%s failed\n' $failures
exit $((failures > 0))
