#!/usr/bin/env python3
"""Draws what the `survey` benchmark prints as a heat map, with a stripe for each cell."""

import argparse
import sys
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle

Ratios = dict[tuple[str, str], list[float]]  # For each algorithm and element.

ELEMENTS = ["int8", "int16", "bfloat16", "float32", "float64", "struct3", "struct12", "struct28", "struct64"]
ELEMENTS += ["zip2", "zip5", "zip12", "widening", "narrowing"]


def read_ratios(path: Path) -> tuple[str, Ratios]:
    """The heading, and the ratios."""
    heading, *lines = path.read_text().splitlines()
    ratios: Ratios = {}
    for line in lines:
        if line.strip() and not line.startswith("#"):
            ratio, algorithm, element, *_ = line.split()
            ratios.setdefault((algorithm, element), []).append(float(ratio))
    if not ratios:
        raise ValueError("it holds no cells")
    return heading.lstrip("\ufeff# ").split(". ")[0], ratios


def draw(heading: str, ratios: Ratios, output: Path) -> None:
    plt.rcParams.update({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "sluice"})
    figure, axes = plt.subplots(figsize=(9, 6), layout="constrained")
    colours = ScalarMappable(Normalize(0, 1, clip=True), "RdYlBu")
    algorithms = sorted({algorithm for algorithm, _ in ratios})
    for (algorithm, element), found in ratios.items():
        x, y = ELEMENTS.index(element), algorithms.index(algorithm)
        width = 0.94 / len(found)
        for number, ratio in enumerate(sorted(found)):
            colour = colours.cmap(min(ratio, 1.0))
            axes.add_patch(Rectangle((x - 0.47 + number * width, y - 0.45), width, 0.9, facecolor=colour))
    axes.set(title=heading, xlim=(-0.5, len(ELEMENTS) - 0.5), ylim=(len(algorithms) - 0.5, -0.5))
    axes.set_xticks(range(len(ELEMENTS)), ELEMENTS, rotation=45, ha="right")
    axes.set_yticks(range(len(algorithms)), algorithms)
    figure.colorbar(colours, ax=axes, label="ratio")
    figure.savefig(output, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="what the survey printed")
    parser.add_argument("output", type=Path, help="the SVG to write")
    arguments = parser.parse_args()
    try:
        draw(*read_ratios(arguments.results), arguments.output)
    except (OSError, ValueError) as failure:
        sys.exit(f"plot_survey.py: cannot draw {arguments.results} to {arguments.output}: {failure}")


if __name__ == "__main__":
    main()
