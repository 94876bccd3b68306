"""Steady Taylor-Green vortices between walls, on ever finer irregular triangles."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from .check import Check, Data, Finding, orders
from .model import Array, Model

SIDE = 4e6  # m


def irregular_triangles(divisions: int) -> tuple[Array, Array]:
    """A unit square's lattice, with its inner vertices moved and its diagonals chosen at random."""
    random = np.random.default_rng(divisions)
    line = np.linspace(0, 1, divisions + 1)
    vertices = np.stack(np.meshgrid(line, line), axis=-1)
    vertices[1:-1, 1:-1] += random.uniform(-0.15, 0.15, vertices[1:-1, 1:-1].shape) / divisions
    ids = np.arange(len(line) ** 2).reshape(len(line), -1)
    cells = np.stack([ids[:-1, :-1], ids[:-1, 1:], ids[1:, 1:], ids[1:, :-1]], axis=-1).reshape(-1, 4)
    cells = np.where(random.random((len(cells), 1)) < 0.5, cells, np.roll(cells, 1, axis=1))
    return vertices.reshape(-1, 2), cells[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def write_gmsh(path: Path, vertices: Array, triangles: Array) -> None:
    lines = [
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat",
        f"$Nodes\n{len(vertices)}",
        *(f"{tag} {x:.17g} {y:.17g} 0" for tag, (x, y) in enumerate(vertices, 1)),
        f"$EndNodes\n$Elements\n{len(triangles)}",
        *(f"{tag} 2 2 1 1 {a} {b} {c}" for tag, (a, b, c) in enumerate(triangles + 1, 1)),
        "$EndElements\n",
    ]
    path.write_text("\n".join(lines))


def measure(model: Model, full: bool) -> Data:
    """The step and the viscosity are those that Isobar chooses."""
    sizes, started = ([4, 8, 16, 32] if full else [4, 8, 16]), []
    for divisions in sizes:
        mesh = model.scratch / f"square-{divisions}.msh"
        write_gmsh(mesh, *irregular_triangles(divisions))
        keys = {
            "test_case": "taylor_green",
            "mesh_file": mesh,
            "mesh_scale": SIDE,
            "nlev": 4,
            "ndays": 1,
        }
        started.append(model.start(f"taylor-green-{divisions}", keys))
    runs = [run.result() for run in started]
    return {
        "divisions": np.array(sizes),
        **{
            name: np.array([run.report[name] for run in runs])
            for name in ("wind_error_l2", "mass_drift", "tstep")
        },
    }


def judge(data: Data, full: bool) -> list[Finding]:
    return [
        Finding(
            "least order of the wind's error",
            orders(data["divisions"], data["wind_error_l2"]).min(),
            least=2.5,
        ),
        Finding("drift of mass", abs(data["mass_drift"]).max(), most=1e-13),
    ]


def draw(data: Data, figure: Figure) -> None:
    mesh, convergence = figure.subplots(1, 2)
    divisions, errors = data["divisions"], data["wind_error_l2"]
    vertices, triangles = irregular_triangles(int(divisions[1]))
    mesh.triplot(*vertices.T, triangles, color="k", linewidth=0.6)
    mesh.set(title=f"The mesh of {divisions[1]} divisions", aspect="equal", xticks=[], yticks=[])
    convergence.loglog(divisions, errors, "o-", label="wind_error_l2")
    convergence.loglog(divisions, 2 * errors[0] * (divisions[0] / divisions) ** 3, "k:", label="third order")
    convergence.set(title="Taylor-Green vortices after a day", xlabel="divisions of a side")
    convergence.set_xticks(divisions, map(str, divisions))
    convergence.set_xticks([], minor=True)
    convergence.legend()


TAYLOR_GREEN = Check("convergence on irregular triangles between walls", measure, judge, draw)
