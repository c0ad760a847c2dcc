#!/usr/bin/env python3
"""Checks the vision example's ROI Align and ROI Pool against torchvision's on a GPU, and times both."""

import argparse
import ctypes
import sys
from typing import NamedTuple

import torch  # type: ignore[import-not-found]
import torchvision  # type: ignore[import-not-found]
from torch_timing import REPEATS, median_microseconds

MAPS = (2, 256, 200, 304)


class Case(NamedTuple):
    boxes: int
    longest_side: int  # Of a box, in pixels.
    side: int  # Of its result, in bins.
    samples: int  # Along each side of a bin. ROI Pool has none.

    def __str__(self) -> str:
        name = "ROI Align" if self.samples else "ROI Pool"
        return f"{name}, {self.boxes} boxes of up to {self.longest_side}, {self.side} x {self.side} bins"


CASES = (Case(1000, 64, 7, 2), Case(1000, 200, 7, 2), Case(100, 64, 14, 2), Case(1000, 64, 7, 0))


def random_corners(case: Case) -> torch.Tensor:
    """Left, top, right and bottom. Some boxes reach a little past the map."""
    sides = 4 + (case.longest_side - 4) * torch.rand(case.boxes, 2)
    starts = (torch.tensor([MAPS[3], MAPS[2]]) + 8 - sides) * torch.rand(case.boxes, 2) - 4
    return torch.cat([starts, starts + sides], dim=1)


def compare(library: ctypes.CDLL, maps: torch.Tensor, case: Case) -> None:
    image, corners = torch.randint(MAPS[0], (case.boxes, 1), dtype=torch.int32), random_corners(case)
    their_boxes = torch.cat([image.float(), corners], dim=1)
    our_boxes = torch.cat([image.view(torch.float32), corners], dim=1)
    out = torch.full((case.boxes, MAPS[1], case.side, case.side), torch.nan)
    data, boxes, result = (ctypes.c_void_p(tensor.data_ptr()) for tensor in (maps, our_boxes, out))

    def ours() -> None:
        if not library.pool_regions(data, *MAPS, boxes, case.boxes, case.side, case.samples, result):
            sys.exit(1)

    def theirs() -> torch.Tensor:  # The operators themselves, without their Python wrappers' checks.
        if case.samples:
            return torch.ops.torchvision.roi_align(maps, their_boxes, 1, case.side, case.side, case.samples, True)
        return torch.ops.torchvision.roi_pool(maps, their_boxes, 1, case.side, case.side)[0]

    ours()
    difference = (out - theirs()).abs().max().item()
    if not difference < 1e-4:
        sys.exit(f"{case}: the results differ by {difference}")
    our_time, their_time = median_microseconds(ours, theirs)
    print(f"{case!s:50} {our_time:8.1f} {their_time:11.1f} {their_time / our_time:6.2f}x {difference:10.1e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libvision_library.so, which CMake builds with the benchmarks")
    library = ctypes.CDLL(parser.parse_args().library)
    library.pool_regions.restype = ctypes.c_bool

    torch.set_default_device("cuda")
    torch.manual_seed(1)
    maps = torch.rand(MAPS) - 0.5
    print(
        f"{torch.cuda.get_device_name()}; torchvision {torchvision.__version__}; median of {REPEATS}, in microseconds"
    )
    print(f"{'':50} {'sluice':>8} {'torchvision':>11} {'ratio':>7} {'difference':>10}")
    for case in CASES:
        compare(library, maps, case)


if __name__ == "__main__":
    main()
