"""usage: check_loads.py SOURCE NVCC [OPTION...]

Fails unless every kernel has as many 16-byte loads as it keeps packs in flight, for each of its inputs, and none uses
local memory. The kernels of one function in SOURCE must fail that, which shows that the check can.
"""

import re
import subprocess
import sys
import tempfile
from collections import namedtuple
from pathlib import Path

# The packs that a thread of each kernel loads at once, as in kernels/tuning.hpp.
PACKS = {
    "map": 2,
    "transpose": 4,
    "reduce": 4,
    "compact": 5,
    "scan": 5,
    "short_rows": 8,
    "long_rows": 4,
    "reduce_then": 8,
    "reduce_then_long": 8,
}
CONTROL = "half_narrow"
WIDE_LOAD = re.compile(r"ld\.global\S*\.(v4\.[a-z]32|v2\.[a-z]64)")

Kernel = namedtuple("Kernel", "name ptx stack")


def run(command):
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(result.stderr)
    return result.stdout + result.stderr


def kind_of(kernel):
    return re.search(r"(\w+)_kernel<", kernel)[1]


def input_of(kernel):
    """A kernel's first template argument that is a type."""
    start = re.search(r"_kernel<(\([\w:]+\)\d+, |\d+, )*", kernel).end()
    depth = 0
    for end in range(start, len(kernel)):
        depth += {"<": 1, ">": -1}.get(kernel[end], 0)
        if depth == 0 and kernel[end] == ",":
            break
    return kernel[start:end]


def missing_loads(kernel):
    read = input_of(kernel.name)
    wanted = PACKS.get(kind_of(kernel.name), 0)
    inputs = read.count("memory_view<") - read.count("same_in_every_col")  # A total is one load for a row.
    return max(0, wanted * inputs - len(WIDE_LOAD.findall(kernel.ptx)))


def compile_kernels(source, nvcc):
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
    return [Kernel(run(["c++filt", name]), body, int(stacks[name])) for name, body in bodies.items()]


def main(source, *nvcc):
    kernels = compile_kernels(source, nvcc)
    faults = [f"no {kind} kernel was compiled" for kind in PACKS.keys() - {kind_of(kernel.name) for kernel in kernels}]
    if not any(CONTROL in kernel.name for kernel in kernels):
        faults.append("the control was not compiled")
    for kernel in kernels:
        if bool(missing := missing_loads(kernel)) != (CONTROL in kernel.name):
            faults.append(f"{missing} 16-byte loads are missing in {kernel.name}")
        if kernel.stack:
            faults.append(f"{kernel.stack} bytes of local memory in {kernel.name}")
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(kernels)} kernels are as they should be")


if __name__ == "__main__":
    main(*sys.argv[1:])
