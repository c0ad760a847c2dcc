"""usage: python3 test/pytorch/check.py

Builds extension.cu with PyTorch's own tools, for the GPU if PyTorch has one, and compares it with PyTorch.
For the CPU, CCCL_DIR names CCCL's headers if they are not in /usr/local/cuda.
"""

import contextlib
import os
import tempfile
from pathlib import Path

import torch
from torch.utils.cpp_extension import load

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
ON_GPU = torch.cuda.is_available()


def build(folder):
    source = HERE / "extension.cu"
    flags, includes = ["-std=c++20"], [ROOT / "include"]
    includes.append(os.environ.get("CCCL_DIR", "/usr/local/cuda/include/cccl"))
    if not ON_GPU:
        source = Path(folder, "extension.cpp")
        source.write_text(f'#include "{HERE}/extension.cu"\n')
        flags += ["-fopenmp", "-DSLUICE_HOST", "-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP"]
    runtime = [*ROOT.glob("src/*.cpp"), *ROOT.glob("src/cuda/*.cpp" if ON_GPU else "src/host/*.cpp")]
    load(
        "sluice_extension",
        [str(path) for path in (source, *runtime)],
        extra_cflags=flags,
        extra_cuda_cflags=["-std=c++20", "--extended-lambda", "--expt-relaxed-constexpr"],
        extra_ldflags=[] if ON_GPU else ["-fopenmp"],
        extra_include_paths=[str(path) for path in includes],
        build_directory=folder,
        is_python_module=False,
    )


def refusal(call, tensor):
    try:
        call(tensor)
    except RuntimeError as error:
        return str(error)
    return "none"


def check(ops):
    matrix = torch.randn(300, 1001)
    for view in (matrix, matrix.T, matrix[5:200:3, 7::2], matrix[:0]):
        torch.testing.assert_close(ops.row_energy(view), view.relu().square().sum(1))

    counts = torch.randint(100, (5_000_003,))
    expected = counts.cumsum(0)
    ops.scan_in_place(counts)
    assert torch.equal(counts, expected)

    assert "holds float64, not float32" in refusal(ops.row_energy, matrix.double())
    assert "stride 2" in refusal(ops.scan_in_place, counts[::2])
    if ON_GPU:
        assert "on the CPU" in refusal(ops.row_energy, matrix.cpu())
        before = torch.cuda.memory_allocated()
        held = ops.row_energy(matrix)
        assert torch.cuda.memory_allocated() >= before + held.nbytes
        del held
        assert torch.cuda.memory_allocated() == before


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        build(scratch)
    torch.set_default_device("cuda" if ON_GPU else "cpu")
    with torch.cuda.stream(torch.cuda.Stream()) if ON_GPU else contextlib.nullcontext():
        check(torch.ops.sluice)
    print(f"passed with PyTorch {torch.__version__} on the {'GPU' if ON_GPU else 'CPU'}")
