#!/usr/bin/env python3
"""Draws bandwidth against row length, from the file that `benchmarks --json FILE rows` writes."""

import argparse
import json
import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt

Curve = dict[int, float]  # For each row length, gigabytes read and written a second.

ELEMENTS = 1 << 28
RESULT_BYTES = {"sums": 4, "argmax": 16}


def read_curves(path: Path) -> tuple[str, dict[str, Curve]]:
    """The device, and a curve for each work and contender."""
    report = json.loads(path.read_text())
    curves: dict[str, Curve] = {}
    for result in report["results"]:
        named = re.fullmatch(r"(row|column) (sums|argmax), rows of (\d+)", result["work"])
        if named:
            cols = int(named[3])
            rows = ELEMENTS // cols
            moved = rows * cols * 4 + (rows if named[1] == "row" else cols) * RESULT_BYTES[named[2]]
            for contender, microseconds in result["microseconds"].items():
                if contender != "limit" or named.group(1, 2) == ("row", "sums"):
                    curves.setdefault(f"{named[1]} {named[2]}: {contender}", {})[cols] = moved / microseconds / 1000
    if not curves:
        raise ValueError("it holds no results of the rows suite")
    return report["device"], curves


def draw(device: str, curves: dict[str, Curve], output: Path) -> None:
    plt.rcParams.update({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "sluice"})
    figure, axes = plt.subplots(figsize=(8, 4), layout="constrained")
    for name, curve in curves.items():
        axes.plot(list(curve), list(curve.values()), ".-" if name.endswith("sluice") else "--", label=name)
    axes.set_xscale("log", base=2)
    axes.set(title=f"1 GiB of floats: {device}", xlabel="row length", ylabel="GB/s, read and written", ylim=(0, None))
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(output, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the benchmarks' JSON")
    parser.add_argument("output", type=Path, help="the SVG to write")
    arguments = parser.parse_args()
    try:
        draw(*read_curves(arguments.results), arguments.output)
    except (OSError, ValueError, KeyError, TypeError) as failure:
        sys.exit(f"plot_rows.py: cannot draw {arguments.results} to {arguments.output}: {failure}")


if __name__ == "__main__":
    main()
