"""Prints the tables of docs/performance.md, from `isobar bench`.

    python3 validate/benchmarks/tables.py gpu shared-gpu parcels cpu scaling [--json FILE]

Run it on an idle machine. `gpu` needs an 80 GB card for its last case.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

CONFIGS = Path(__file__).parents[2] / "configs" / "bench"
GPU_CASES = [
    "ne30-q0",
    "ne30-q10",
    "ne30-q40",
    "ne30-q40-sl",
    "ne60-q0",
    "ne60-q10",
    "ne4-q0",
    "ne120-q0",
    "ne120-q10",
    "ne120-q20-sl",
]
MIB = 1 << 20

Result = dict[str, Any]
results: list[Result] = []


def bench(case: str, *settings: str, ranks: int = 1) -> Result:
    """Times one config, prints a row for it, and keeps the result."""
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    command = [*launcher, os.environ.get("ISOBAR", "isobar"), "bench", str(CONFIGS / f"{case}.nl"), "--json"]
    device, _, _ = case.partition("-")
    command += ["--device", device, *(f"--set={setting}" for setting in settings)]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode != 0:
        raise SystemExit(f"{case} failed: {finished.stderr}")
    result: Result = {"case": case, "settings": settings, **json.loads(finished.stdout)}
    results.append(result)
    print(
        f"{case:<14} {ranks:>2} ranks  {result['hardware']:<26} {1e3 * result['seconds_per_step']:>9.3f} ms"
        f" {result['nanoseconds_per_point']:>8.3f} ns a point  host {result['peak_host_bytes'] // MIB:>5} MiB"
        f"  GPU {result['peak_device_bytes'] // MIB:>5} MiB  start {result['startup_seconds']:.1f} s",
        flush=True,
    )
    return result


def gpu() -> None:
    """Each case with an empty cache of kernels, and one of them again with a full one."""
    for case in GPU_CASES:
        with tempfile.TemporaryDirectory() as cache:
            for _ in range(2 if case == "ne30-q10" else 1):
                bench(f"gpu-{case}", f"kernel_cache={cache}")


def shared_gpu() -> None:
    for ranks in (2, 4):
        bench("gpu-ne30-q10", ranks=ranks)


def parcels() -> None:
    bare = bench("gpu-ne30-q0")["seconds_per_step"]
    for count in (100_000, 1_000_000, 3_000_000, 10_000_000):
        step = bench("gpu-ne30-q0", f"parcel_count={count}")["seconds_per_step"]
        print(f"  {count} parcels add {1e3 * (step - bare):.3f} ms, or {step / bare - 1:.1%}")


def cpu() -> None:
    for tracers in ("q0", "q10"):
        bench(f"cpu-ne8-{tracers}")
        bench(f"cpu-ne8-{tracers}", ranks=2)
        bench(f"cpu-ne8-{tracers}", "nthreads=2")
        bench(f"cpu-ne24-{tracers}")
    bench("cpu-ne8-q40-sl")


def scaling() -> None:
    """One mesh on more and more of the machine's cores."""
    for cores in (count for count in (2, 4, 8, 16) if count <= (os.cpu_count() or 1)):
        bench("cpu-ne24-q0", ranks=cores)
        bench("cpu-ne24-q0", f"nthreads={cores}")


def main() -> None:
    tables: dict[str, Callable[[], None]] = {
        "gpu": gpu,
        "shared-gpu": shared_gpu,
        "parcels": parcels,
        "cpu": cpu,
        "scaling": scaling,
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", nargs="+", choices=tables)
    parser.add_argument("--json", type=Path, help="also write every result, with its kernels, to this file")
    arguments = parser.parse_args()
    try:
        for table in arguments.tables:
            tables[table]()
    finally:
        if arguments.json:
            arguments.json.write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
