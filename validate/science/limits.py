"""The limits that `isobar check` prints are true: a run just within one lasts, and one past it blows up."""

import re
from concurrent.futures import Future

import numpy as np

from .check import Check, Data, Finding
from .model import TENSOR_VISCOSITY, Keys, Model, Run, RunFailed
from .vortices import irregular_triangles, write_gmsh

WITHIN, PAST = 0.9, 1.2
PROCESSES = ["gravity waves", "hyperviscosity"]


def blows_up(run: Future[Run]) -> bool:
    try:
        run.result()
    except RunFailed as why:
        if "blew up" not in str(why):
            raise
        return True
    return False


def start_trials(model: Model, name: str, keys: Keys) -> list[Future[Run]]:
    """For each process, a run within its limit and one past it, with the other far from its own."""
    keys = {**keys, **TENSOR_VISCOSITY, "hypervis_subcycle": 1, "rsplit": 1, "nmax": 400}
    plan = model.check(f"limits-{name}", keys)
    waves, viscous = (float(re.findall(rf"{process}: .* about (\S+) s", plan)[0]) for process in PROCESSES)
    nu_dt = float(str(keys["nu"])) * viscous
    shares = [(WITHIN, 0.3), (PAST, 0.3), (0.3, WITHIN), (0.3, PAST)]
    return [
        model.start(
            f"limits-{name}-{step}-{nu}", {**keys, "tstep": step * waves, "nu": nu * nu_dt / (step * waves)}
        )
        for step, nu in shares
    ]


def measure(model: Model, full: bool) -> Data:
    square = model.scratch / "limits.msh"
    write_gmsh(square, *irregular_triangles(16 if full else 4))
    wave: Keys = {"test_case": "jw_baroclinic", "u_perturb": 1, "nlev": 8}
    meshes: dict[str, Keys] = {
        **{f"cube-ne{ne}": {**wave, "ne": ne} for ne in ([16, 60] if full else [4])},
        "leapfrog": {**wave, "ne": 16 if full else 4, "leapfrog_substeps": 8},
        "icosahedral": {**wave, "topology": "icosahedral", "ne": 10 if full else 2},
        "unit-square": {"test_case": "pressure_pulse", "nlev": 8, "mesh_file": square},
    }
    trials = [start_trials(model, name, keys) for name, keys in meshes.items()]
    blown = np.array([[blows_up(run) for run in runs] for runs in trials])
    return {"meshes": np.array(list(meshes)), "blew_up": blown.reshape(len(meshes), len(PROCESSES), 2)}


def judge(data: Data, full: bool) -> list[Finding]:
    return [
        Finding(
            f"{mesh}, {process}: lasts at {WITHIN} and not at {PAST} of the limit",
            int(past and not within),
            least=1,
        )
        for mesh, outcomes in zip(data["meshes"], data["blew_up"], strict=True)
        for process, (within, past) in zip(PROCESSES, outcomes, strict=True)
    ]


STABLE_STEPS = Check("the printed stability limits are true", measure, judge)
