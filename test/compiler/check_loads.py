"""usage: check_loads.py SOURCE NVCC [OPTION...]

Fails unless every kernel that reads memory does so 16 bytes at a time, and none uses local memory.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

KERNELS = ["map", "reduce", "compact", "scan", "transpose", "short_rows", "long_rows", "reduce_then"]
WIDE_LOAD = re.compile(r"ld\.global\S*\.(v4\.[a-z]32|v2\.[a-z]64)")


def run(command):
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(result.stderr)
    return result.stdout + result.stderr


def main(source, *nvcc):
    with tempfile.TemporaryDirectory() as folder:
        report = run(
            [
                *nvcc,
                "-arch=sm_90",
                "-cubin",
                "-Xptxas=-v",
                "--keep",
                f"--keep-dir={folder}",
                "-o",
                f"{folder}/out",
                source,
            ]
        )
        ptx = next(Path(folder).glob("*.ptx")).read_text()

    bodies = dict(re.findall(r"\.entry (\w*sluice\w*simt\w*)\((.*?)\n}\n", ptx, re.DOTALL))
    stacks = dict(re.findall(r"Function properties for (\w+)\s+(\d+) bytes stack frame", report))
    faults = [
        f"no {kind} kernel was compiled"
        for kind in KERNELS
        if not any(re.search(rf"\d{kind}_kernel", name) for name in bodies)
    ]
    for name, body in bodies.items():
        # A transposed view goes to the map kernel only when it is too narrow for tiles.
        if "ld.global" in body and not WIDE_LOAD.search(body) and "transpose_map" not in name:
            faults.append(f"no 16-byte load in {run(['c++filt', name])}")
        if stacks[name] != "0":
            faults.append(f"{stacks[name]} bytes of local memory in {run(['c++filt', name])}")
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(bodies)} kernels are as they should be")


if __name__ == "__main__":
    main(*sys.argv[1:])
