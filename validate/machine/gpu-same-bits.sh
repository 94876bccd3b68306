#!/usr/bin/env bash
# Shows on this machine's GPU that
#   - it gives the CPU's state, history and diagnostics byte for byte, on 1 and 3 ranks and at several
#     team sizes, for every config in same-bits/ and with 1, 26, 72 and 128 levels, in both precisions;
#   - a team that is too large is refused with status 2;
#   - compute-sanitizer's memcheck, racecheck and initcheck find nothing.
#
# ISOBAR names the binary (default: the release build), MPIRUN the launcher (mpirun), and JOBS the
# number of checks that run together (the cores, up to 16). The exit status is 1 if any check fails.
set -uo pipefail
source "$(dirname "$0")/same-bits/common.sh"

isobar=$(command -v "${ISOBAR:-$variants/../../../target/release/isobar}") || {
    echo "No binary: run make, or set ISOBAR." >&2
    exit 2
}
isobar=$(realpath "$isobar")
read -ra mpirun <<<"${MPIRUN:-mpirun}"
at_once=${JOBS:-$(($(nproc) < 16 ? $(nproc) : 16))}
sanitizer=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v compute-sanitizer)

export ISOBAR_KERNEL_CACHE=$work/kernels
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none

# Each case is a config and a level count.
every_config=()
for config in "$variants"/*.nl; do
    every_config+=("$(basename "$config" .nl) 11")
done

# equals_cpu CONFIG LEVELS
equals_cpu() {
    local name=$1-$2-levels model=("$isobar" run "$variants/$1.nl" --set "nlev=$2" --set statefreq=1)
    run "$name-cpu" "${model[@]}" --device cpu &&
        on_gpu default "${model[@]}" &&
        on_gpu smallest-teams "${model[@]}" --set team_size=32 --set team_columns=1 --set tile_size=1 --set team_tiles=24 &&
        on_gpu large-teams "${model[@]}" --set team_size=256 --set team_columns=4 --set tile_size=5 --set team_tiles=4 &&
        on_gpu 3-ranks "${mpirun[@]}" -n 3 "${model[@]}" --set team_size=96 --set team_columns=3 --set tile_size=3 \
            --set team_tiles=2 --set num_io_procs=2
}

# equals_cpu_in_single CONFIG LEVELS [STEPS]
equals_cpu_in_single() {
    local name=$1-$2-levels-single${3:+-$3-steps}
    local model=("$isobar" run "$variants/$1.nl" --set "nlev=$2" --set statefreq=1 --set precision=single ${3:+--set "nmax=$3"})
    run "$name-cpu" "${model[@]}" --device cpu &&
        on_gpu default "${model[@]}" &&
        on_gpu 3-ranks "${mpirun[@]}" -n 3 "${model[@]}" --set team_columns=3 --set tile_size=3 --set team_tiles=2
}

# on_gpu LAYOUT COMMAND...: holds a run to the CPU's run of the case $name.
on_gpu() {
    run "$name-$1" "${@:2}" --device gpu && same "$name-cpu" "$name-$1"
}

# refuses KEY
refuses() {
    local message status
    message=$("$isobar" run "$variants/floating.nl" --device gpu --set "$1=4096" --out "$work/$1" 2>&1)
    status=$?
    if [[ $status != 2 || $message != *"its limit is"* || -e $work/$1/state.h5 ]]; then
        echo "FAILED: $1=4096 ended with status $status: $message"
        return 1
    fi
    echo "refused: $1=4096"
}

# is_clean TOOL CONFIG LEVELS PRECISION
is_clean() {
    run "$2-$3-levels-$4-$1" "$sanitizer" --tool "$1" --error-exitcode 1 "$isobar" run "$variants/$2.nl" --device gpu \
        --set "nlev=$3" --set "precision=$4" --set nmax=2 --set tile_size=3 --set team_tiles=4 &&
        echo "clean: $2-$3-levels-$4, $1"
}

start() {
    while (($(jobs -rp | wc -l) >= at_once)); do wait -n; done
    ("$@" || echo "$*" >>"$work/failures") &
}

run probe "$isobar" run "$variants/floating.nl" --device gpu || exit 1
grep '^Hardware' "$work/probe/log"

for case in {floating,eulerian}\ {128,72,26,1} "${every_config[@]}"; do
    start equals_cpu "${case% *}" "${case#* }"
    start equals_cpu_in_single "${case% *}" "${case#* }"
done
# Past a restoring of the mass that is large enough to change it.
start equals_cpu_in_single floating 11 68
start refuses team_size
start refuses team_columns
wait

if [[ -n $sanitizer ]]; then
    for tool in racecheck memcheck initcheck; do
        for case in "floating 72" "eulerian 1" "${every_config[@]}"; do
            start is_clean $tool "${case% *}" "${case#* }" double
        done
        for config in floating streams trajectories; do
            start is_clean $tool $config 11 single
        done
    done
    wait
else
    echo "skipped: memcheck, racecheck and initcheck, since compute-sanitizer is not on PATH or in CUDA_HOME"
fi

if [[ -e $work/failures ]]; then
    echo "These checks failed:"
    cat "$work/failures"
    exit 1
fi
echo "Every check that ran has passed, in $SECONDS s."
