"""Runs the binary, a few runs at a time, and reads what they write."""

import copy
import json
import math
import os
import re
import shlex
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Keys = Mapping[str, object]

DAY = 86400

# Every run starts from these: E3SM's numerics, and neither diagnostics nor history.
BASE: Keys = {
    "theta_hydrostatic_mode": ".true.",
    "theta_advect_form": 1,
    "rsplit": 2,
    "vert_remap_q_alg": 10,
    "limiter_option": 9,
    "statefreq": 10**9,
    "output_frequency": 0,
}
TENSOR_VISCOSITY: Keys = {"hypervis_order": 2, "hypervis_scaling": 3, "nu": 3.4e-8}
# Lets Open MPI 4 and 5 start more ranks than cores.
MPI_SETTINGS = {
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def cubed_sphere(ne: int) -> Keys:
    """With a step of at most 9000/ne s, or 9600/ne below ne = 30. An even number make six hours."""
    six_hours, step_times_ne = 21600, 9600 if ne < 30 else 9000
    steps = math.ceil(six_hours * ne / step_times_ne)
    return {"ne": ne, "tstep": six_hours / (steps + steps % 2)}


def daily(*variables: str) -> Keys:
    return {"output_timeunits": 1, "output_frequency": 1, "output_varnames1": ",".join(variables)}


class RunFailed(Exception):
    pass


@dataclass(frozen=True)
class Run:
    folder: Path
    printed: str

    @property
    def report(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / "report.json").read_text()))

    def state(self, variable: str, level: int | None = None) -> Array:
        with h5py.File(self.folder / "state.h5") as file:
            return np.asarray(file[variable] if level is None else file[variable][level])

    def history(self, variable: str, stream: int = 1) -> Array:
        return self._read(f"*{stream}.nc", variable)

    def series(self, variable: str) -> Array:
        return self._read("diagnostics.nc", variable)

    def parcels(self, variable: str) -> Array:
        return self._read("parcels.nc", variable)

    def _read(self, pattern: str, variable: str) -> Array:
        """With NaN for the fill value."""
        with h5py.File(next(self.folder.glob(pattern))) as file:
            values = np.asarray(file[variable])
        return np.where(values > 9e36, np.nan, values)

    def printed_days(self) -> Array:
        """The times at which diagnostics were printed."""
        steps = re.findall(r"^Step (\d+), .*state hash", self.printed, re.MULTILINE)
        return np.asarray(np.array(steps, dtype=float) * self.report["tstep"] / DAY)

    def diagnostics(self, row: str) -> list[list[float]]:
        """The numbers of a row of the printed diagnostics, each time that it was printed."""
        lines = re.findall(rf"^  {re.escape(row)} +(-?\d.*)$", self.printed, re.MULTILINE)
        return [[float(word) for word in line.split("=")[0].split()] for line in lines]


class Model:
    """Output goes to a temporary folder. Each run's command and messages are kept in `logs`."""

    def __init__(self, binary: str, device: str, logs: Path, jobs: int, time_limit: float | None) -> None:
        self._binary, self._device, self._logs = binary, device, logs
        self._deadline = None if time_limit is None else time.monotonic() + time_limit
        self._threads = max(1, (os.cpu_count() or 1) // jobs)
        self._pool = ThreadPoolExecutor(jobs)
        self._runs: dict[str, Future[Run]] = {}
        self._lock = threading.Lock()
        self._suffix = ""
        self._changes: Keys = {}
        self._scratch = tempfile.TemporaryDirectory(prefix="isobar-validation-")
        self.scratch = Path(self._scratch.name)
        logs.mkdir(parents=True, exist_ok=True)
        (self.scratch / "empty.nl").write_text("&ctl_nl\n/\n")
        self.version = self._execute("version", [binary, "--version"]).strip()
        probe = self._run("probe", {"test_case": "pressure_pulse", "ne": 1, "nlev": 2, "nmax": 0}, 1).report
        self.hardware: str = probe["hardware"]
        self.has_gpu: bool = probe["device"] == "gpu"

    def __enter__(self) -> "Model":
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._scratch.cleanup()

    def variant(self, suffix: str, changes: Keys) -> "Model":
        """The same model, whose runs have these keys changed and this after their names."""
        other = copy.copy(self)
        other._suffix, other._changes = f"-{suffix}", changes
        return other

    def start(self, name: str, keys: Keys, ranks: int = 1) -> Future[Run]:
        """Checks that ask for a run of the same name share it."""
        name += self._suffix
        with self._lock:
            if name not in self._runs:
                self._runs[name] = self._pool.submit(self._run, name, keys, ranks)
            return self._runs[name]

    def run_all(self, runs: Mapping[str, Keys]) -> list[Run]:
        started = [self.start(name, keys) for name, keys in runs.items()]
        return [run.result() for run in started]

    def check(self, name: str, keys: Keys) -> str:
        return self._execute(name, self._command("check", keys))

    def bench(self, name: str, keys: Keys) -> dict[str, Any]:
        return dict(
            json.loads(self._execute(name, [*self._command("bench", keys), "--json", "--cycles", "60"]))
        )

    def _run(self, name: str, keys: Keys, ranks: int) -> Run:
        launcher = [os.environ.get("MPIRUN", "mpirun"), "-n", str(ranks)] if ranks > 1 else []
        folder = self.scratch / name
        return Run(
            folder, self._execute(name, [*launcher, *self._command("run", keys), "--out", str(folder)])
        )

    def _command(self, verb: str, keys: Keys) -> list[str]:
        settings = {"device": self._device, "nthreads": self._threads, **BASE, **keys, **self._changes}
        words = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
        return [self._binary, verb, str(self.scratch / "empty.nl"), *words]

    def _execute(self, name: str, command: list[str]) -> str:
        environment = {key: value for key, value in os.environ.items() if not key.startswith("ISOBAR_")}
        # Open MPI jobs that start together race for one session folder, unless each has its own.
        environment["TMPDIR"] = tempfile.mkdtemp(dir=self.scratch)
        started = time.monotonic()
        if self._deadline is not None and started > self._deadline:
            raise RunFailed(f"run {name} was not started within the time limit")
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, stdout=pipe, stderr=pipe, encoding="utf-8", env=MPI_SETTINGS | environment
        ) as job:
            try:
                printed, complaints = job.communicate(timeout=self._deadline and self._deadline - started)
                failed = job.returncode != 0
            except subprocess.TimeoutExpired:
                job.terminate()
                printed, complaints = job.communicate()
                failed, complaints = True, complaints + "it passed the time limit\n"
        log = f"$ {shlex.join(command)}\n{complaints}{printed}{time.monotonic() - started:.1f} s\n"
        (self._logs / f"{name}.txt").write_text(log, encoding="utf-8")
        if failed:
            raise RunFailed(f"run {name} failed: {complaints.strip()}")
        return printed
