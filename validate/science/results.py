"""The verdicts: printed, drawn, and kept in results.json as each check ends."""

import json
import math
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from .check import Check, Data

# An array of at most so many numbers is repeated in results.json.
LISTED = 40


def finite(value: Any) -> Any:
    """With null for the numbers that JSON lacks."""
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


class Results:
    def __init__(self, folder: Path, full: bool, version: str, hardware: str) -> None:
        self.folder, self.full, self.version, self.hardware = folder, full, version, hardware
        self.seconds: float | None = None
        self.checks: dict[str, dict[str, Any]] = {}
        self._lock = threading.Lock()

    @classmethod
    def reopen(cls, folder: Path) -> "Results":
        stored = json.loads((folder / "results.json").read_text())
        results = cls(folder, stored["tier"] == "full", stored["version"], stored["hardware"])
        results.seconds, results.checks = stored["seconds"], stored["checks"]
        return results

    def add(self, name: str, check: Check, data: Data) -> None:
        findings = check.judge(data, self.full)
        entry = {
            "verdict": "passed" if all(finding.passed for finding in findings) else "failed",
            "findings": [
                asdict(item) | {"value": float(item.value), "passed": item.passed} for item in findings
            ],
            "measured": {key: array.tolist() for key, array in data.items() if array.size <= LISTED},
        }
        with self._lock:  # Matplotlib is not thread-safe either.
            self._record(name, entry, [str(finding) for finding in findings])
            if check.draw:
                figure = Figure(figsize=(10, 3.4), layout="constrained")
                check.draw(data, figure)
                figure.savefig(self.folder / f"{name}.png", dpi=90)

    def add_without_data(self, name: str, verdict: str, reason: str) -> None:
        with self._lock:
            self._record(name, {"verdict": verdict, "reason": reason}, reason.splitlines())

    def conclude(self) -> int:
        """Print the tally, and return the exit status."""
        self._write()
        verdicts = [entry["verdict"] for entry in self.checks.values()]
        tally = ", ".join(
            f"{verdicts.count(verdict)} {verdict}" for verdict in ("passed", "failed", "skipped")
        )
        print(f"{tally} on {self.hardware}; the results are in {self.folder}")
        return int("failed" in verdicts)

    def _record(self, name: str, entry: dict[str, Any], lines: list[str]) -> None:
        self.checks[name] = entry
        print(f"{name}: {entry['verdict']}", *lines, sep="\n  ", flush=True)
        self._write()

    def _write(self) -> None:
        document = {
            "format_version": 1,
            "tier": "full" if self.full else "quick",
            "version": self.version,
            "hardware": self.hardware,
            "seconds": self.seconds,
            "checks": dict(sorted(self.checks.items())),
        }
        (self.folder / "results.json").write_text(json.dumps(finite(document), indent=2) + "\n")
