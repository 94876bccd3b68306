"""Time `isobar mesh` on 2 ranks with a 4.7-million-triangle binary gmsh file and a .ptn.

Usage: python3 validate/benchmarks/large_mesh.py [ISOBAR]. Needs numpy, mpirun and 250 MB of scratch space.
Nodes and triangles are shuffled, which is harder on the cache than any mesher's order.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

SQUARES = 1533  # along each side; each is two triangles
MOST_SECONDS = 15
MOST_BYTES = 2e9


def write_mesh(mesh: Path, partition: Path) -> int:
    """Write a jittered unit square, parted down the middle, and return its triangle count."""
    random = np.random.default_rng(1)
    nodes = (SQUARES + 1) ** 2
    grid = random.permutation(nodes).reshape(SQUARES + 1, SQUARES + 1)
    positions = np.zeros((nodes, 3))
    positions[grid, 1], positions[grid, 0] = np.indices(grid.shape) / SQUARES
    positions[grid[1:-1, 1:-1], :2] += random.uniform(-0.2, 0.2, (SQUARES - 1, SQUARES - 1, 2)) / SQUARES

    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    triangles = random.permutation(np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))
    count = len(triangles)

    def header(items: int, kind: int) -> bytes:
        totals, block = np.array([1, items, 1, items], "u8"), np.array([2, 1, kind], "i4")
        return totals.tobytes() + block.tobytes() + np.uint64(items).tobytes()

    with mesh.open("wb") as file:
        file.write(b"$MeshFormat\n4.1 1 8\n" + np.int32(1).tobytes() + b"\n$EndMeshFormat\n")
        file.write(b"$Nodes\n" + header(nodes, 0))
        file.write(np.arange(1, nodes + 1, dtype="u8").tobytes() + positions.tobytes())
        file.write(b"\n$EndNodes\n$Elements\n" + header(count, 2))
        file.write((np.column_stack([np.arange(count), triangles]) + 1).astype("u8").tobytes())
        file.write(b"\n$EndElements\n")
    is_east = positions[triangles, 0].mean(axis=1) > 0.5
    partition.write_bytes(np.where(is_east, b"1\n", b"0\n").tobytes())
    return count


def main() -> int:
    isobar = sys.argv[1] if len(sys.argv) > 1 else "target/release/isobar"
    with tempfile.TemporaryDirectory() as folder:
        mesh, partition = Path(folder, "large.msh"), Path(folder, "large.ptn")
        count = write_mesh(mesh, partition)
        start = time.perf_counter()
        subprocess.run(["mpirun", "-n", "2", isobar, "mesh", mesh, "--partition", partition], check=True)
        seconds = time.perf_counter() - start
    peak = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(f"{count} triangles: {seconds:.1f} s (limit {MOST_SECONDS})")
    print(f"largest rank: {peak / 1e9:.2f} GB (limit {MOST_BYTES / 1e9:.0f})")
    return int(seconds > MOST_SECONDS or peak > MOST_BYTES)


if __name__ == "__main__":
    sys.exit(main())
