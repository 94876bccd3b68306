#!/usr/bin/env bash
# On a machine with a GPU: the faults that need one, on three ranks, and the estimate of its memory.
#
#   ISOBAR=target/release/isobar validate/machine/faults-on-gpu.sh
set -euo pipefail

isobar=$(realpath "$(command -v "${ISOBAR:-isobar}")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1

"$isobar" --version
"$isobar" example jw-baroclinic >wave.nl
run=("$isobar" run wave.nl --out out --device gpu --set ndays=0 --set nmax=4 --set kernel_cache=cache)

# expect STATUS PHRASE COMMAND...: the command ends so, and state.h5 is the first run's.
expect() {
    local wanted=$1 phrase=$2 status=0 start=$SECONDS
    shift 2
    timeout 60 "${MPIRUN:-mpirun}" -n 3 "$@" >log 2>&1 || status=$?
    if [ $status -ne "$wanted" ] || ! grep -m 1 "$phrase" log || ! cmp out/state.h5 first.h5; then
        cat log
        echo "FAILED: status $status; expected $wanted and \"$phrase\""
        exit 1
    fi
    echo "  status $status after $((SECONDS - start)) s"
}

"${run[@]}" >log
cp out/state.h5 first.h5

expect 2 "of GPU memory for" "${run[@]}" --set ne=1000 --set nlev=128 --set qsize=40
# shellcheck disable=SC2016
expect 3 "no GPU" sh -c '[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" != 1 ] || export CUDA_VISIBLE_DEVICES=; exec "$@"' sh "${run[@]}"

"${MPIRUN:-mpirun}" -n 3 "${run[@]}" >log
for kernel in cache/*.kernel; do
    printf damaged | dd of="$kernel" bs=1 seek=200 conv=notrunc status=none
done
expect 0 "is damaged; compiling that kernel again" "${run[@]}"
expect 0 "Finished" "${run[@]}"
if grep "is damaged" log; then
    echo "FAILED: the cache was not mended"
    exit 1
fi

"${run[@]}" --set ne=30 --set tstep=100 --set nlev=72 --set qsize=10 --set limiter_option=9 | grep Memory
grep peak_ out/report.json
echo "All faults ended as documented."
