"""Measures what profile=.true. adds to the time loop at ne=8 on two ranks of a quiet machine.

ISOBAR=target/release/isobar python3 validate/benchmarks/profile_overhead.py
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

CONFIG = Path(__file__).parents[2] / "configs/bench/cpu-ne8-q0.nl"
PAIRS = 11
LIMIT = 0.03


def seconds_per_step(profile: bool, folder: str) -> float:
    isobar = os.environ.get("ISOBAR", "isobar")
    options = ["--device", "cpu", "--out", folder, "--set", f"profile={profile}"]
    subprocess.run(["mpirun", "-n", "2", isobar, "run", CONFIG, *options], check=True, capture_output=True)
    return float(json.loads(Path(folder, "report.json").read_text())["seconds_per_step"])


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        pairs = [(seconds_per_step(False, folder), seconds_per_step(True, folder)) for _ in range(PAIRS)]
    for off, on in pairs:
        print(f"{1e3 * off:.3f} ms a step without, {1e3 * on:.3f} with")
    overhead = statistics.median(on / off - 1 for off, on in pairs)
    print(f"median overhead {overhead:+.2%}; the limit is {LIMIT:.0%}")
    return int(overhead > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
