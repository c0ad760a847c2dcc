#!/usr/bin/env python3
"""Draws matmul's speed against cuBLAS's, from the file that `benchmarks --json FILE matmul` writes."""

import argparse
import json
import math
import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

Ratios = dict[str, float]  # For each shape, cuBLAS's time over sluice's.

PANELS_ACROSS = 3
AHEAD = "#2a7ab0"
BEHIND = "#d1602b"


def read_results(path: Path) -> tuple[str, dict[str, Ratios]]:
    """The device, and the ratios of each way to multiply."""
    report = json.loads(path.read_text())
    methods: dict[str, Ratios] = {}
    for result in report["results"]:
        named = re.fullmatch(r"(.+), (\d+x\d+x\d+)", result["work"])
        if named and "cuBLAS" in result["microseconds"]:
            methods.setdefault(named[1], {})[named[2]] = float(result["ratio"])
    if not methods:
        raise ValueError("it holds no results of the matmul suite")
    return report["device"], methods


def shape_label(shape: str) -> str:
    sides = shape.split("x")
    return f"{sides[0]}³" if len(set(sides)) == 1 else "×".join(sides)


def draw_panel(axes: Axes, method: str, ratios: Ratios, shapes: list[str]) -> None:
    """Bars grow from 1 on a logarithmic scale, so twice as fast is as long as half as fast."""
    bars = axes.barh(
        [shapes.index(shape) for shape in ratios],
        [math.log2(ratio) for ratio in ratios.values()],
        color=[AHEAD if ratio >= 1 else BEHIND for ratio in ratios.values()],
    )
    axes.bar_label(bars, [f"{ratio:.2f}" for ratio in ratios.values()], padding=2)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set_title(method, loc="left", fontweight="bold")
    axes.set_yticks(range(len(shapes)), [shape_label(shape) for shape in shapes])
    axes.set_xticks([])
    axes.margins(x=0.2)
    axes.tick_params(length=0)
    axes.set_frame_on(False)


def draw(device: str, methods: dict[str, Ratios], output: Path) -> None:
    plt.rcParams.update({"font.size": 8, "font.sans-serif": ["DejaVu Sans"], "svg.fonttype": "none"})
    plt.rcParams["svg.hashsalt"] = "sluice"  # The same figures give the same file.
    shapes = list(dict.fromkeys(shape for ratios in methods.values() for shape in ratios))
    rows = math.ceil(len(methods) / PANELS_ACROSS)
    figure, panels = plt.subplots(
        rows, PANELS_ACROSS, figsize=(9, 2.5 * rows), sharex=True, sharey=True, layout="constrained"
    )
    figure.suptitle(f"sluice's speed as a multiple of cuBLAS's, on a logarithmic scale: {device}")
    for axes, (method, ratios) in zip(panels.flat, methods.items(), strict=False):
        draw_panel(axes, method, ratios, shapes)
    panels.flat[0].invert_yaxis()
    figure.savefig(output, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the benchmarks' JSON")
    parser.add_argument("output", type=Path, help="the SVG to write")
    arguments = parser.parse_args()
    try:
        device, methods = read_results(arguments.results)
    except (OSError, ValueError, KeyError, TypeError) as failure:
        sys.exit(f"plot_matmul.py: cannot read benchmark results from {arguments.results}: {failure}")
    try:
        draw(device, methods, arguments.output)
    except (OSError, ValueError) as failure:
        sys.exit(f"plot_matmul.py: cannot write {arguments.output}: {failure}")


if __name__ == "__main__":
    main()
