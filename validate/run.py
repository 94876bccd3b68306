"""Rerun Isobar's validation suite. docs/validation.md describes the checks.

Exit status: 0 if every check passed or was skipped, 1 if one failed, 2 for bad usage.
"""

import argparse
import os
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from science import CHECKS
from science.check import Check, Skipped
from science.model import Model, RunFailed
from science.results import Results

REPOSITORY = Path(__file__).resolve().parent.parent


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {name:16}{check.summary}" for name, check in CHECKS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"checks:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("checks", nargs="*", metavar="CHECK", help="the checks to run [default: all]")
    add("--full", action="store_true", help="the tier for a GPU, in place of the quick one")
    add(
        "--out",
        type=Path,
        default=Path("out/validation"),
        help="the folder of results [default: %(default)s]",
    )
    add(
        "--isobar",
        default=os.environ.get("ISOBAR", str(REPOSITORY / "target/release/isobar")),
        help="the binary",
    )
    add("--device", choices=["auto", "cpu", "gpu"], help="[default: gpu with --full, else auto]")
    add("--jobs", type=int, default=min(8, os.cpu_count() or 1), help="runs at a time [default: %(default)s]")
    add("--time-limit", type=float, metavar="SECONDS", help="fail the checks that are unfinished by then")
    add(
        "--redraw",
        action="store_true",
        help="judge and draw the measurements in --out again, and run nothing",
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.checks if name not in CHECKS]:
        parser.error(f"no check is named {', '.join(unknown)}; the checks are {', '.join(CHECKS)}")
    if arguments.jobs < 1:
        parser.error("--jobs must be 1 or more")
    if arguments.redraw and not (arguments.out / "results.json").is_file():
        parser.error(f"{arguments.out} holds no results.json to redraw")
    return arguments


def attempt(name: str, check: Check, model: Model | None, results: Results) -> None:
    """Measure, unless there is no model, then judge and draw. A failure stays within its check."""
    archive = results.folder / f"{name}.npz"
    try:
        if model:
            for stale in (archive, archive.with_suffix(".png")):
                stale.unlink(missing_ok=True)
            data = check.measure(model, results.full)
            np.savez_compressed(archive, allow_pickle=False, **data)
        elif not archive.exists():
            return
        with np.load(archive) as stored:
            results.add(name, check, dict(stored))
    except Skipped as why:
        results.add_without_data(name, "skipped", str(why))
    except RunFailed as why:
        results.add_without_data(name, "failed", str(why))
    except Exception:
        results.add_without_data(name, "failed", traceback.format_exc())


def main() -> int:
    arguments = parse_arguments()
    checks = {name: check for name, check in CHECKS.items() if name in (arguments.checks or CHECKS)}
    if arguments.redraw:
        results = Results.reopen(arguments.out)
        for name, check in checks.items():
            attempt(name, check, None, results)
        return results.conclude()

    started = time.monotonic()
    device = arguments.device or ("gpu" if arguments.full else "auto")
    try:
        model = Model(arguments.isobar, device, arguments.out / "logs", arguments.jobs, arguments.time_limit)
    except (OSError, RunFailed) as why:
        print(f"error: {why}", file=sys.stderr)
        return 2
    results = Results(arguments.out, arguments.full, model.version, model.hardware)
    with model, ThreadPoolExecutor(len(checks)) as pool:
        for name, check in checks.items():
            if check.is_timed:
                attempt(name, check, model, results)
        untimed = [name for name, check in checks.items() if not check.is_timed]
        list(pool.map(lambda name: attempt(name, checks[name], model, results), untimed))
    results.seconds = time.monotonic() - started
    return results.conclude()


if __name__ == "__main__":
    sys.exit(main())
