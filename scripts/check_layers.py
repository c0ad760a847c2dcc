#!/usr/bin/env python3
"""Fails if a header includes one from a layer above its own, or declares what only such a one defines.

docs/architecture.md describes the layers.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

HEADERS = Path(__file__).resolve().parent.parent / "include/sluice"

# From the bottom up. The first pattern that matches a path gives its layer, and those in one list are side by side.
LAYERS = [
    [r"core/|version\.hpp|detail/(?!dispatch)\w+\.hpp"],
    [r"memory/(?!copy|print)|detail/memory/"],
    [r"kernels/(simt|wide_access|warp/lanes|warp/bits)\.hpp"],
    [r"views[/.]|detail/views/|detail/dispatch|memory[/.]"],
    [r"kernels/(warp/|block/|tuning\.hpp)"],
    [r"kernels/", r"fallback/"],
    [r"algorithms/|detail/algorithms/"],
    [r""],
]

# These only keep a released path to a name that is in matmul/.
FORWARDERS = {"algorithms/matmul.hpp", "core/matmul_options.hpp", "views/matmul.hpp"}

TYPE = r"^(?:template <.*> )?(?:class|struct|union) (?:\[\[\w+\]\] )?(\w+)"
FUNCTION = r"^(?!return|using|static_assert|concept)\w[^;{}=#/]*?\b(\w+)\((?:[^;{}]|\{\})*?\)(?: const| noexcept)*"


def place_of(path: str) -> tuple[int, str]:
    return next((height, part) for height, parts in enumerate(LAYERS) for part in parts if re.match(part, path))


def points_up(name: str, other: str) -> bool:
    return place_of(other) != place_of(name) and place_of(other)[0] >= place_of(name)[0]


def names(text: str, type_end: str, function_end: str) -> set[str]:
    return {*re.findall(TYPE + type_end, text, re.M), *re.findall(FUNCTION + function_end, text, re.M)}


def faults(texts: dict[str, str]) -> Iterator[str]:
    defined = {name: names(text, r"\s*[:{]", r" \{") for name, text in texts.items()}
    for name, text in texts.items():
        # After its guard, a header adds its Thrust for the user. Nothing in it can use that.
        body = text.split("#ifndef SLUICE_LEAN")[0]
        for included in re.findall(r"^#include <sluice/(.*)>", body, re.M):
            if points_up(name, included) and name not in FORWARDERS:
                yield f"{name} includes {included}, which is not below it"
        for declared in sorted(names(body, ";", ";")):
            homes = [other for other in texts if declared in defined[other]]
            if homes and all(points_up(name, home) for home in homes):
                yield f"{name} declares {declared}, which {homes[0]} defines above it"


def main() -> None:
    texts = {path.relative_to(HEADERS).as_posix(): path.read_text() for path in sorted(HEADERS.rglob("*.hpp"))}
    if found := list(faults(texts)):
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
