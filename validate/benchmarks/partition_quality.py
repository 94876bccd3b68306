"""Compare the edge cut of the internal partition with METIS's, on meshes made by gmsh.

Usage: python3 validate/benchmarks/partition_quality.py [ISOBAR]. Needs `pip install gmsh pymetis`.
"""

import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import gmsh  # type: ignore[import-untyped, import-not-found, unused-ignore]
import pymetis  # type: ignore[import-untyped, import-not-found, unused-ignore]

GEOMETRIES = Path(__file__).resolve().parents[2] / "data" / "meshes"
MESHES = [
    ("square", 0.05),
    ("square", 0.007),
    ("cylinder", 0.05),
    ("cylinder", 0.01),
    ("sphere", 0.025),
]
PARTS = [2, 3, 5, 8, 16, 48, 256]
WORST_RATIO = 1.5


def cell_graph(geometry: str, size: float, path: Path) -> tuple[list[list[int]], list[int]]:
    """Mesh a geometry into `path`. Return each cell's neighbours and its number of corners."""
    gmsh.initialize(["gmsh", "-v", "2", "-setnumber", "size", str(size)])
    gmsh.open(str(GEOMETRIES / f"{geometry}.geo"))
    gmsh.model.mesh.generate(2)
    gmsh.write(str(path))
    kinds, tags, nodes = gmsh.model.mesh.getElements(2)
    cells = [cell for kind in range(len(kinds)) for cell in nodes[kind].reshape(len(tags[kind]), -1).tolist()]
    gmsh.finalize()
    cells_at: dict[frozenset[int], list[int]] = defaultdict(list)
    for index, cell in enumerate(cells):
        for corner, node in enumerate(cell):
            cells_at[frozenset((node, cell[corner - 1]))].append(index)
    neighbours: list[list[int]] = [[] for _ in cells]
    for first, second in (pair for pair in cells_at.values() if len(pair) == 2):
        neighbours[first].append(second)
        neighbours[second].append(first)
    return neighbours, [len(cell) for cell in cells]


def internal_cut(isobar: str, path: Path, parts: int) -> int:
    report = subprocess.check_output([isobar, "mesh", str(path), "--parts", str(parts)], text=True)
    return int(report.split("Edge cut")[1].split()[0])


def main() -> int:
    isobar = sys.argv[1] if len(sys.argv) > 1 else "target/release/isobar"
    ratios = []
    print("cut over METIS's, for parts " + "".join(f"{parts:6}" for parts in PARTS))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mesh.msh")
        for geometry, size in MESHES:
            neighbours, weights = cell_graph(geometry, size, path)
            row = [
                internal_cut(isobar, path, parts) / pymetis.part_graph(parts, neighbours, vweights=weights)[0]
                for parts in PARTS
            ]
            print(f"{geometry:12}{len(weights):9} cells " + "".join(f"{ratio:6.2f}" for ratio in row))
            ratios += row
    print(f"mean {sum(ratios) / len(ratios):.2f}, worst {max(ratios):.2f} (limit {WORST_RATIO})")
    return int(max(ratios) > WORST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
