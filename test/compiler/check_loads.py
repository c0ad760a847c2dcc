"""usage: check_loads.py SOURCE NVCC [OPTION...]

Fails unless every kernel has as many 16-byte loads as it keeps packs in flight, for each of its inputs, and none uses
local memory. The kernels of one function in SOURCE must fail that, which shows that the check can.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

# The packs that a thread of each kernel loads at once, as in kernels/tuning.hpp.
PACKS = {
    "map": 2,
    "reduce": 4,
    "compact": 5,
    "scan": 5,
    "transpose": 4,
    "short_rows": 8,
    "long_rows": 4,
    "reduce_then": 8,
}
CONTROL = "half_narrow"
WIDE_LOAD = re.compile(r"ld\.global\S*\.(v4\.[a-z]32|v2\.[a-z]64)")


def run(command):
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(result.stderr)
    return result.stdout + result.stderr


def input_of(kernel):
    """A kernel's first template argument."""
    start = kernel.index("_kernel<") + len("_kernel<")
    depth = 0
    for end in range(start, len(kernel)):
        depth += {"<": 1, ">": -1}.get(kernel[end], 0)
        if depth == 0 and kernel[end] == ",":
            break
    return kernel[start:end]


def missing_loads(kernel, body):
    read = input_of(kernel)
    wanted = PACKS[re.search(r"(\w+)_kernel<", kernel)[1]]
    # A transposed view goes to the map kernel only when it is too narrow for tiles, and a total is one load for a row.
    inputs = 0 if "transpose_map" in read else read.count("memory_view<") - read.count("same_in_every_col")
    return max(0, wanted * inputs - len(WIDE_LOAD.findall(body)))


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
    kernels = {name: run(["c++filt", name]) for name in bodies}
    faults = [
        f"no {kind} kernel was compiled" for kind in PACKS if not any(f":{kind}_kernel<" in k for k in kernels.values())
    ]
    if not any(CONTROL in kernel for kernel in kernels.values()):
        faults.append("the control was not compiled")
    for name, kernel in kernels.items():
        if bool(missing := missing_loads(kernel, bodies[name])) != (CONTROL in kernel):
            faults.append(f"{missing} 16-byte loads are missing in {kernel}")
        if stacks[name] != "0":
            faults.append(f"{stacks[name]} bytes of local memory in {kernel}")
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(bodies)} kernels are as they should be")


if __name__ == "__main__":
    main(*sys.argv[1:])
