"""Times the safe zones and buffers of a gmsh mesh of 4.7 million triangles, in 4 and in 8 parts.

    python3 validate/benchmarks/zones.py

It needs gmsh on the path or in GMSH, 4 GB of memory, 250 MB under $TMPDIR, and five minutes.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

ISOBAR = os.environ.get("ISOBAR", "isobar")
CHANNEL = """SetFactory("OpenCASCADE");
Rectangle(1) = {0, 0, 0, 2, 1};
Disk(2) = {0.5, 0.5, 0, 0.15};
BooleanDifference{Surface{1}; Delete;}{Surface{2}; Delete;}
Mesh.MeshSizeMax = 0.001042;
Mesh.Algorithm = 5;
Mesh.Smoothing = 0;
"""


def timed(*arguments: str | Path) -> None:
    start = time.perf_counter()
    job = subprocess.Popen([ISOBAR, "mesh", *arguments])
    _, status, usage = os.wait4(job.pid, 0)
    if status != 0:
        raise SystemExit("isobar mesh failed")
    print(f"{time.perf_counter() - start:.1f} s, {1024 * usage.ru_maxrss / 1e9:.2f} GB\n", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        shape, mesh, partition = (Path(folder, f"channel.{kind}") for kind in ("geo", "msh", "ptn"))
        shape.write_text(CHANNEL)
        subprocess.run(
            [os.environ.get("GMSH", "gmsh"), "-2", "-bin", "-v", "2", shape, "-o", mesh], check=True
        )
        for parts in ("4", "8"):
            subprocess.run(
                [ISOBAR, "mesh", mesh, "--parts", parts, "--write", partition],
                capture_output=True,
                check=True,
            )
            timed(mesh, "--partition", partition, "--safe", "1", "--buffer", "3")


if __name__ == "__main__":
    main()
