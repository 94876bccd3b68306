#!/usr/bin/env bash
# On a machine with a GPU: proves that history files equal the CPU's, and measures what daily ps, u, v,
# T and zeta add to the time loop at ne=30 with 72 levels. Writes about 3 GB under $TMPDIR.
#
#   ISOBAR=target/release/isobar validate/machine/history-on-gpu.sh
set -euo pipefail

isobar=${ISOBAR:-isobar}
configs=$(dirname "$0")/../../configs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# run FOLDER CONFIG KEY=VALUE...
run() {
    local folder=$1 config=$2
    shift 2
    "$isobar" run "$config" --out "$work/$folder" "${@/#/--set=}" >"$work/$folder.log"
}

cat >"$work/streams.nl" <<'END'
&ctl_nl
  test_case = 'jw_baroclinic', u_perturb = 1, theta_hydrostatic_mode = .true.
  ne = 4, tstep = 900, nmax = 8, rsplit = 2, qsize = 2, limiter_option = 9, hypervis_order = 2, nu = 4e17
/
&analysis_nl
  output_frequency = 2, 4, 2, interp_gridtype = 1
  output_varnames1 = 'ps', 'geos', 'u', 'v', 'T', 'Th', 'zeta', 'div', 'geo', 'geo_i', 'dp3d', 'p', 'rho',
    'omega', 'w', 'ke', 'Q', 'Q2'
  output_varnames2 = 'u', 'T', 'omega'
  output_varnames3 = 'ps', 'zeta'
/
&isobar_nl
  output_mean(2) = .true., output_vertical(2) = 'pressure', output_levels2 = 1000, 500, output_grid(3) = 'native'
/
END
for device in cpu gpu; do
    run $device "$work/streams.nl" device=$device
done
for stream in 1 2 3; do
    cmp "$work"/{cpu,gpu}/jw_baroclinic$stream.nc
done
echo "The GPU's history files have the CPU's bytes."

benchmark=$configs/bench/gpu-ne30-q0.nl
run plain "$benchmark" device=gpu ndays=10
run daily "$benchmark" device=gpu ndays=10 output_timeunits=1 output_frequency=1
python3 - "$work"/{plain,daily}/report.json <<'END'
import json
import sys

plain, daily = (json.load(open(path))["seconds_per_step"] for path in sys.argv[1:])
print(f"A step takes {1e3 * plain:.3f} ms alone and {1e3 * daily:.3f} ms with daily output: {daily / plain - 1:+.1%}.")
sys.exit(0 if daily < 1.25 * plain else "That is over the limit of 25%.")
END
