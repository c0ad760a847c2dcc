#!/usr/bin/env python3
"""Chooses the survey's cells, so that every pair of values that can occur together does, and writes their sources."""

import argparse
import random
import re
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

NUMBERS = ["int8", "int16", "float32", "float64", "bfloat16"]
SAME_WIDTH = [*NUMBERS, "struct3", "struct12", "struct28", "struct64", "zip2", "zip5", "zip12"]
ELEMENTS = [*SAME_WIDTH, "widening", "narrowing"]
OPERATORS = ["sum", "maximum", "own12", "own28", "own64"]
STORED = ["dense", "odd_address", "pitched"]
SIZED = [*STORED, "teed", "by_index"]
LOADED = [*SIZED, "filtered"]
SEGMENTS = ["short_segments", "skewed_segments"]
ROWS = ["short_rows", "long_rows"]
GROUPINGS = ["whole", *ROWS, "columns", *SEGMENTS]
NONE = ["none"]
WHOLE = ["whole"]

# The elements, operators, sources and groupings of each algorithm. Random numbers are a source where as many elements
# are written, since otherwise no bytes have to move. A tee is left out where an element may be evaluated twice.
ALGORITHMS = {
    "transform": (ELEMENTS, NONE, [*LOADED, "random"], WHOLE),
    "for_each": (SAME_WIDTH, NONE, [*STORED, "filtered"], WHOLE),
    "fill": (SAME_WIDTH, NONE, STORED, WHOLE),
    "store": (ELEMENTS, NONE, [*LOADED, "random"], WHOLE),
    "transpose": (ELEMENTS, NONE, SIZED, ROWS),
    "compact": (ELEMENTS, NONE, LOADED, WHOLE),
    "partition": (ELEMENTS, NONE, [*STORED, "by_index"], WHOLE),
    "unique": (ELEMENTS, NONE, [*STORED, "by_index"], WHOLE),
    "reduce": (SAME_WIDTH, OPERATORS, LOADED, GROUPINGS),
    "find_if": (SAME_WIDTH, NONE, LOADED, GROUPINGS),
    "argmax": (SAME_WIDTH, NONE, LOADED, GROUPINGS),
    "scan": (ELEMENTS, OPERATORS, [*LOADED, "random"], GROUPINGS),
    "reduce_then": (ELEMENTS, OPERATORS, LOADED, GROUPINGS),
    "scan_by_key": (ELEMENTS, OPERATORS, SIZED, SEGMENTS),
    "reduce_by_key": (SAME_WIDTH, OPERATORS, SIZED, SEGMENTS),
    "run_length_encode": (SAME_WIDTH, NONE, [*STORED, "by_index"], WHOLE),
    "histogram": (SAME_WIDTH, NONE, LOADED, WHOLE),
    "reduce_by_index": (SAME_WIDTH, OPERATORS, LOADED, WHOLE),
}

# These cover their pairs on their own, so that adding to one table leaves the others' cells as they are.
LIFTING = {
    "fanout": (SAME_WIDTH, OPERATORS, LOADED, GROUPINGS),
    "per_bin": (SAME_WIDTH, OPERATORS, LOADED, WHOLE),
    "per_key": (SAME_WIDTH, OPERATORS, LOADED, WHOLE),
}
WINDOWS = {
    "windows": (SAME_WIDTH, NONE, [*STORED, "by_index"], [*WHOLE, *ROWS]),
    "per_window": (SAME_WIDTH, OPERATORS, [*STORED, "by_index"], [*WHOLE, *ROWS, "columns"]),
}

Algorithms = dict[str, tuple[list[str], list[str], list[str], list[str]]]


class Cell(NamedTuple):
    algorithm: str
    element: str
    operator: str
    source: str
    grouping: str

    def pairs(self) -> set[tuple[str, str]]:
        return set(combinations(self, 2))

    def is_plain(self) -> bool:
        return self.element == "float32" and self.operator in ("none", "sum") and self.source == "dense"

    def code(self) -> str:
        arguments = f"elements::{self.element}, operators::{self.operator}, source::{self.source}"
        return f'{{"{" ".join(self)}", algorithms::{self.algorithm}<{arguments}, groupings::{self.grouping}>}}'


def every_cell(algorithms: Algorithms) -> Iterator[Cell]:
    for algorithm, axes in algorithms.items():
        for values in product(*axes):
            cell = Cell(algorithm, *values)
            # A user's own operator decides what a scan writes.
            if cell.element in SAME_WIDTH or not (algorithm.startswith("scan") and cell.operator.startswith("own")):
                yield cell


def covering_cells(algorithms: Algorithms) -> list[Cell]:
    """Takes the plain cells, then again and again the one with the most missing pairs. Ties go by a fixed shuffle."""
    draw = random.Random(1).random
    missing = {cell: cell.pairs() for cell in sorted(every_cell(algorithms), key=lambda _: draw())}
    chosen = [cell for cell in missing if cell.is_plain()]
    covered = {pair for cell in chosen for pair in cell.pairs()}
    while missing := {cell: left for cell, pairs in missing.items() if (left := pairs - covered)}:
        chosen.append(max(missing, key=lambda cell: len(missing[cell])))
        covered = chosen[-1].pairs()
    return sorted(chosen)


def source_of(cells: list[Cell]) -> str:
    listed = "".join(f"const cell cell_{number}{cell.code()};\n" for number, cell in enumerate(cells))
    headers = "".join(f'#include "{name}.hpp"\n' for name in ("element_wise", "keyed", "windows"))
    return f"{headers}\nnamespace survey {{\n{listed}}}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, help="the files to share them among; with none, lists them")
    parser.add_argument("--only", default="", metavar="PATTERN", help="keeps the cells whose names match")
    arguments = parser.parse_args()

    cells = [
        cell
        for cell in covering_cells(ALGORITHMS) + covering_cells(LIFTING) + covering_cells(WINDOWS)
        if re.search(arguments.only, " ".join(cell))
    ]
    if not arguments.sources:
        print("\n".join(" ".join(cell) for cell in cells))
    # Cells of one element share the code that makes their input.
    cells.sort(key=lambda cell: cell.element)
    for number, path in enumerate(arguments.sources):
        first, last = (len(cells) * n // len(arguments.sources) for n in (number, number + 1))
        path.write_text(source_of(cells[first:last]))


if __name__ == "__main__":
    main()
