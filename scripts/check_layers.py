#!/usr/bin/env python3
"""Fails if a header includes one from a layer above its own. docs/architecture.md describes the layers."""

import re
import sys
from pathlib import Path

HEADERS = Path(__file__).resolve().parent.parent / "include/sluice"

# From the bottom up. The first pattern that matches a path gives its layer, and those in one list are side by side.
LAYERS = [
    [r"core/|version\.hpp"],
    [r"memory[/.]"],
    [r"kernels/(simt|wide_access|warp/lanes|warp/bits)\.hpp"],
    [r"views[/.]"],
    [r"kernels/(warp/|block/|tuning\.hpp)"],
    [r"kernels/", r"fallback/"],
    [r"algorithms/"],
    [r""],
]


def place_of(path: str) -> tuple[int, str]:
    return next((height, part) for height, parts in enumerate(LAYERS) for part in parts if re.match(part, path))


def main() -> None:
    faults = []
    for header in sorted(HEADERS.rglob("*.hpp")):
        name = header.relative_to(HEADERS).as_posix()
        own = place_of(name)
        for included in re.findall(r"^#include <sluice/(.*)>", header.read_text(), re.M):
            other = place_of(included)
            if other != own and other[0] >= own[0]:
                faults.append(f"{name} includes {included}, which is not below it")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
