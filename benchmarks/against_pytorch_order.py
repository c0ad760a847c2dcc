#!/usr/bin/env python3
"""Checks top k and argsort of rows, and the k nearest, against PyTorch's on a GPU, and times both."""

import argparse
import ctypes
import sys
from collections.abc import Callable

import torch  # type: ignore[import-not-found]
from torch_timing import REPEATS, caller, median_microseconds

VOCABULARY = 128_256


def compare(name: str, ours: Callable[[], None], theirs: Callable[[], object], is_right: Callable[[], bool]) -> None:
    ours()
    if not is_right():
        sys.exit(f"{name}: the results differ")
    our_time, their_time = median_microseconds(ours, theirs)
    print(f"{name:36} {our_time:8.1f} {their_time:8.1f} {their_time / our_time:6.2f}x")


def lists(rows: int, k: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Room for sl::indexed<float>, and views of its indices and its values."""
    room = torch.zeros(rows, k, 2, dtype=torch.int64)
    return room, room[..., 0], room.view(torch.float32)[..., 2]


def of_rows(library: ctypes.CDLL, rows: int) -> None:
    x = torch.randn(rows, VOCABULARY)
    room, indices, _ = lists(rows, 50)
    compare(
        f"top 50 of {rows} rows",
        caller(library, "top_k", rows, VOCABULARY, 50, x, room),
        lambda: torch.topk(x, 50),
        lambda: bool(torch.equal(indices, torch.argsort(x, descending=True, stable=True)[:, :50])),
    )
    order = torch.zeros(rows, VOCABULARY, dtype=torch.int64)
    compare(
        f"argsort of {rows} rows",
        caller(library, "argsort", rows, VOCABULARY, x, order),
        lambda: torch.argsort(x, stable=True),
        lambda: bool(torch.equal(order, torch.argsort(x, stable=True))),
    )


def nearest(library: ctypes.CDLL, k: int) -> None:
    """PyTorch is timed on distances in half precision, and checks on floats."""
    q, x = torch.randn(1024, 128, dtype=torch.half), torch.randn(1 << 20, 128, dtype=torch.half)
    norms = x.float().square().sum(1)
    short_norms = norms.half()
    room, _, values = lists(len(q), k)
    exact = torch.topk(torch.addmm(norms, q.float(), x.float().T, alpha=-2), k, largest=False).values
    compare(
        f"the {k} nearest of 2^20",
        caller(library, "nearest", len(q), len(x), 128, k, q, x, norms, room),
        lambda: torch.topk(torch.addmm(short_norms, q, x.T, alpha=-2), k, largest=False),
        lambda: bool(torch.allclose(values, exact, atol=1e-3)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of liborder_library.so, which CMake builds with the benchmarks")
    library = ctypes.CDLL(parser.parse_args().library)

    torch.set_default_device("cuda")
    torch.manual_seed(1)
    print(f"{torch.cuda.get_device_name()}; PyTorch {torch.__version__}; median of {REPEATS}, in microseconds")
    print(f"{'':36} {'sluice':>8} {'PyTorch':>8} {'ratio':>7}")
    for rows in (8, 256):
        of_rows(library, rows)
    for k in (10, 100):
        nearest(library, k)


if __name__ == "__main__":
    main()
