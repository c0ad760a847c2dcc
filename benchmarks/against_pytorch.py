#!/usr/bin/env python3
"""Checks layer norm and its backward pass, as pipelines, against PyTorch's on a GPU, and times both."""

import argparse
import ctypes
import sys
from collections.abc import Callable, Sequence

import torch  # type: ignore[import-not-found]
from torch_timing import REPEATS, caller, median_microseconds

ROWS, COLS = 32768, 4096


def compare(
    name: str, ours: Callable[[], None], results: Sequence[torch.Tensor], theirs: Callable[[], Sequence[torch.Tensor]]
) -> None:
    ours()
    for found, expected in zip(results, theirs(), strict=True):
        error = (found.float().flatten() - expected.float().flatten()).norm() / expected.float().norm()
        if not error < 1e-2:
            sys.exit(f"{name}: the results differ by {error}")
    our_time, their_time = median_microseconds(ours, theirs)
    print(f"{name:20} {our_time:8.1f} {their_time:8.1f} {their_time / our_time:6.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of liblayer_norm_library.so, which CMake builds with the benchmarks")
    library = ctypes.CDLL(parser.parse_args().library)

    torch.set_default_device("cuda")
    torch.manual_seed(1)
    x, dy, y, dx = torch.randn(4, ROWS, COLS, dtype=torch.bfloat16)
    scale, shift = torch.randn(2, COLS, dtype=torch.bfloat16)
    saved, of_scale_and_shift = torch.zeros(ROWS, 2), torch.zeros(COLS, 2)
    print(f"{torch.cuda.get_device_name()}; PyTorch {torch.__version__}; median of {REPEATS}, in microseconds")
    print(f"{'':20} {'sluice':>8} {'PyTorch':>8} {'ratio':>7}")

    def forward() -> Sequence[torch.Tensor]:
        return tuple(torch.native_layer_norm(x, [COLS], scale, shift, 1e-5))

    compare("layer norm", caller(library, "layer_norm", ROWS, COLS, x, scale, shift, y, saved), [y, *saved.T], forward)

    _, mean, inverse_deviation = forward()
    compare(
        "its backward pass",
        caller(library, "layer_norm_backward", ROWS, COLS, dy, x, scale, saved, dx, of_scale_and_shift),
        [dx, *of_scale_and_shift.T],
        lambda: torch.ops.aten.native_layer_norm_backward(
            dy, x, [COLS], mean, inverse_deviation, scale, shift, [True] * 3
        ),
    )


if __name__ == "__main__":
    main()
