"""Times whole runs with output against the bare step, for the table in docs/performance.md.

    python3 validate/benchmarks/real_runs.py gpu parcels production climate cpu

Run it on an idle machine. `gpu` takes a minute and writes 3 GB under $TMPDIR. `climate` is the 1,200 days of
held-suarez-ne30.nl, which take minutes on a GPU. `cpu` takes two minutes.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

CONFIGS = Path(__file__).parents[2] / "configs"

BUDGETS = "statefreq=1 disable_diagnostics=F"
DAILY_MEANS = "output_timeunits=1 output_frequency=1 output_mean=T output_float32=T"
MEANS = f"{DAILY_MEANS} output_varnames1=ps,u,v,T,Q"
PRESSURE_MEANS = (
    f"{DAILY_MEANS} output_varnames1=u,v,T,omega,geo output_vertical=pressure "
    "output_levels1=1000,925,850,700,600,500,400,300,250,200,150,100,70,50,30,20,10"
)
MAPS = (
    "output_timeunits=2 output_frequency=1 output_varnames1=ps,u,v,T,zeta output_float32=T "
    "output_vertical=pressure output_levels1=850,500,250"
)
STATIONS = (
    "output_frequency=2 output_grid=stations output_stations1=8.55,47.37,-105.27,40.01 output_float32=T"
)
MILLION = "parcel_count=1000000 parcel_frequency"

# Each table's config and device, and its rows.
TABLES = {
    "gpu": (
        "bench/gpu-ne30-q10.nl",
        "gpu",
        {
            "Nothing": "ndays=4",
            "Budgets every cycle": f"ndays=2 {BUDGETS}",
            "Daily means": f"ndays=10 {MEANS}",
            "Daily means on 17 pressure levels": f"ndays=5 {PRESSURE_MEANS}",
            "Hourly maps on 3 pressure levels": f"ndays=2 {MAPS}",
            "Two stations every cycle": f"ndays=2 {STATIONS}",
            "A checkpoint every 4 days": "ndays=12 restartfreq=4",
        },
    ),
    "parcels": (
        "bench/gpu-ne30-q0.nl",
        "gpu",
        {
            "No parcels": "ndays=12",
            "A million, recorded daily": f"ndays=12 {MILLION}=288",
            "A million, hourly with Th and PV": f"ndays=2 {MILLION}=12 parcel_varnames=Th,PV",
        },
    ),
    "production": (
        "e3sm-ne30.nl",
        "gpu",
        {"As shipped": "", "With a checkpoint every 6 days": "restartfreq=6"},
    ),
    "climate": ("held-suarez-ne30.nl", "gpu", {"As shipped": ""}),
    "cpu": (
        "bench/cpu-ne8-q10.nl",
        "cpu",
        {"Budgets every cycle": f"ndays=1 {BUDGETS}", "Daily means": f"ndays=1 {MEANS}"},
    ),
}


def isobar(command: str, config: str, device: str, keys: str, *flags: str) -> str:
    words = [os.environ.get("ISOBAR", "isobar"), command, str(CONFIGS / config), "--device", device, *flags]
    words += [f"--set={key}" for key in keys.split()]
    finished = subprocess.run(words, capture_output=True, text=True, check=False)
    if finished.returncode != 0:
        raise SystemExit(f"{' '.join(words)} failed: {finished.stderr}")
    return finished.stdout


def row(name: str, config: str, device: str, keys: str) -> None:
    bench = json.loads(isobar("bench", config, device, keys, "--json"))
    with tempfile.TemporaryDirectory() as folder:
        isobar("run", config, device, keys, "--out", folder)
        report = json.loads((Path(folder) / "report.json").read_text())
    bare, seconds = bench["seconds_per_step"], report["loop_seconds"]
    shares = ", ".join(f"{part} {share / sum(seconds.values()):.1%}" for part, share in seconds.items())
    print(
        f"{name:<34} bare {1e3 * bare:.3f} ms; run {report['seconds_per_step'] / bare:.3f} times that, "
        f"bench {bench['run_seconds_per_step'] / bare:.3f}; {sum(seconds.values()):.1f} s: {shares}; "
        f"{report['simulated_years_per_day']:.0f} years a day; "
        f"start-up {report['startup_seconds']:.1f} s; {report['hardware']}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="+", choices=TABLES)
    for config, device, rows in map(TABLES.__getitem__, parser.parse_args().tables):
        for name, keys in rows.items():
            row(name, config, device, keys)


if __name__ == "__main__":
    main()
