"""Unstructured meshes on a GPU: the CPU's bits, at the cubed sphere's cost."""

import filecmp
from pathlib import Path

import numpy as np

from .check import Check, Data, Finding, Skipped
from .model import TENSOR_VISCOSITY, Keys, Model, Run

MESHES = Path(__file__).resolve().parents[2] / "data" / "meshes"
CYLINDER_CELLS = 137
CYLINDER: Keys = {"test_case": "pressure_pulse", "mesh_file": MESHES / "cylinder.msh", "mesh_scale": 1e6}
CASES: dict[str, Keys] = {
    "cylinder": CYLINDER,
    "periodic": {"test_case": "taylor_green", "mesh_file": MESHES / "periodic-square.msh"},
    "icosahedral": {"test_case": "jw_baroclinic", "u_perturb": 1, "topology": "icosahedral", "ne": 4},
}


def same_files(a: Run, b: Run) -> bool:
    names = [path.name for path in a.folder.iterdir() if path.suffix in (".h5", ".nc")]
    return {"state.h5", "diagnostics.nc"} < set(names) and all(
        filecmp.cmp(a.folder / name, b.folder / name, shallow=False) for name in names
    )


def measure_bits(model: Model, full: bool) -> Data:
    if not model.has_gpu:
        raise Skipped("there is no GPU")
    scattered = model.scratch / "random.ptn"
    np.savetxt(scattered, np.random.default_rng(1).integers(3, size=CYLINDER_CELLS), fmt="%d")
    short: Keys = {"nlev": 11, "qsize": 3, "nmax": 40, "output_frequency": 20}
    layouts: list[tuple[str, str, int, Keys]] = [
        *((case, "1 rank", 1, {}) for case in CASES),
        ("icosahedral", "2 ranks", 2, {}),
        ("cylinder", "3 ranks by class", 3, {"partition_file": MESHES / "cylinder.cpn"}),
        ("cylinder", "3 ranks at random", 3, {"partition_file": scattered}),
    ]
    cpu = {
        case: model.start(f"{case}-cpu", {**keys, **short, "device": "cpu"}) for case, keys in CASES.items()
    }
    gpu = [
        (case, model.start(f"{case}-gpu-{layout.replace(' ', '-')}", {**CASES[case], **short, **keys}, ranks))
        for case, layout, ranks, keys in layouts
    ]
    return {
        "runs": np.array([f"{case} on {layout}" for case, layout, *_ in layouts]),
        "same": np.array([same_files(cpu[case].result(), run.result()) for case, run in gpu]),
    }


def judge_bits(data: Data, full: bool) -> list[Finding]:
    return [
        Finding(f"{run} has the CPU's bytes", int(same), least=1)
        for run, same in zip(data["runs"], data["same"], strict=True)
    ]


def measure_cost(model: Model, full: bool) -> Data:
    """6,000 and 6,144 elements, with the same step and subcycles."""
    if not full:
        raise Skipped("timings belong to the full tier")
    keys = {
        "test_case": "jw_baroclinic",
        "nlev": 72,
        "tstep": 150,
        "hypervis_subcycle": 1,
        **TENSOR_VISCOSITY,
    }
    tracers, meshes = [0, 10], {"icosahedral": 10, "cube": 32}
    benchmarks = [
        [
            model.bench(f"cost-{mesh}-q{count}", {**keys, "topology": mesh, "ne": ne, "qsize": count})
            for mesh, ne in meshes.items()
        ]
        for count in tracers
    ]
    return {
        "tracers": np.array(tracers),
        "nanoseconds_per_point": np.array(
            [[run["nanoseconds_per_point"] for run in pair] for pair in benchmarks]
        ),
    }


def judge_cost(data: Data, full: bool) -> list[Finding]:
    return [
        Finding(f"cost of an element over the cubed sphere's, {count} tracers", triangles / cube, most=1.15)
        for count, (triangles, cube) in zip(data["tracers"], data["nanoseconds_per_point"], strict=True)
    ]


SAME_BITS = Check("unstructured meshes have the CPU's bytes on a GPU", measure_bits, judge_bits)
COST = Check(
    "an element of a triangle costs what the cubed sphere's does", measure_cost, judge_cost, is_timed=True
)
