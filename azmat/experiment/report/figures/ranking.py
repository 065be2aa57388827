"""Our systems placed among the official runs."""

from collections.abc import Mapping, Sequence

import pandas as pd

from azmat.experiment.report.figures.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    Canvas,
    correlation_ticks,
    new_canvas,
)
from azmat.experiment.report.wording import ordinal, r4
from azmat.experiment.studies.scores import Estimate

_LOOKS = {"contextual": (BLUE, "o"), "static": (BLUE, "o"), "SUGA": (ORANGE, "s")}
_BASELINE = (INK, "^")
# The few runs far below the rest would flatten the curve, so they may fall off the axis.
FLOOR = 0.4


def floor(systems: Mapping[str, tuple[Estimate, int]]) -> float:
    return min([FLOOR, *((it.low or it.value or 0) - 0.03 for it, _ in systems.values())])


def draw_ranking(
    runs: pd.DataFrame, systems: Mapping[str, tuple[Estimate, int]], narrow: bool
) -> Canvas:
    """``systems`` gives each one's figure and the place it would have had."""
    canvas = new_canvas(narrow, 4.0 if narrow else 3.5)
    axes = canvas.add_subplot()
    axes.plot(runs["rank"], runs["mean"], "o", color=PALE, markersize=2.6 if narrow else 4.4)
    paper = runs[runs["run"].str.startswith("AZMAT")].head(1)
    # The name, the figure, the place, where the point lies and its colour.
    marks = [("2015 winner", runs["mean"].iloc[0], 1, 1.0, GREY)]
    marks += [("AZMAT in 2015", it.mean, it.rank, it.rank, GREY) for it in paper.itertuples()]
    for _, r, _, x, colour in marks:
        axes.plot(x, r, "o", color=colour)
    ahead = sorted((it.value or 0 for it, place in systems.values() if place == 1))
    for name, (it, place) in systems.items():
        colour, marker = _LOOKS.get(name, _BASELINE)
        # Systems above the winner stand side by side, so that their intervals stay apart.
        x = place - 0.5 if place > 1 else -1 - ahead.index(it.value or 0) * (3 if narrow else 1.6)
        if it.low is not None and it.high is not None:
            axes.plot([x, x], [it.low, it.high], color=colour)
        axes.plot(x, it.value or 0, marker, color=colour, markersize=5.5)
        marks.append((name, it.value or 0, place, x, colour))

    marks.sort(key=lambda mark: mark[1])
    bottom, top, right = floor(systems), max(0.9, marks[-1][1] + 0.04), len(runs) + 2
    gap = (top - bottom) * (0.1 if narrow else 0.062)
    heights = spread([mark[1] for mark in marks], gap, top - gap / 2)
    for (name, r, place, x, colour), y in zip(marks, heights, strict=True):
        line = [x, right, right + 3], [r, r, y]
        axes.plot(*line, ":", color=colour, linewidth=0.7, clip_on=False, zorder=1)
        text = name + ("\n" if narrow else ": ") + f"{r4(r)}, {ordinal(place)}"
        weight = "bold" if name in _LOOKS else "normal"
        axes.text(right + 4, y, text, va="center", color=colour, weight=weight, linespacing=1.2)
    axes.set_xlim(-3 - len(ahead) * (3 if narrow else 1.2), right)
    axes.set_ylim(bottom, top)
    axes.set_xticks([1, *range(20, len(runs) - 5, 20), len(runs)])
    axes.set_xlabel(f"Place among the {len(runs)} runs")
    axes.set_ylabel("Weighted mean Pearson r")
    correlation_ticks(axes.yaxis)
    return canvas


def spread(heights: Sequence[float], gap: float, top: float) -> list[float]:
    """Rising heights, moved apart to at least ``gap`` and kept below ``top``."""
    placed = list(heights)
    for i in range(1, len(placed)):
        placed[i] = max(placed[i], placed[i - 1] + gap)
    for i in reversed(range(len(placed))):
        placed[i] = top = min(placed[i], top)
        top -= gap
    return placed
