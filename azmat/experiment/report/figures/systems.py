"""The systems among the official runs, domain by domain, and on minimal pairs."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle, product

import numpy as np
import pandas as pd

from azmat.experiment.report.figures.canvas import (
    BLUE,
    GREY,
    ORANGE,
    PALE,
    SERIES,
    Canvas,
    correlation_ticks,
    label,
    name_rows,
    new_canvas,
)
from azmat.experiment.report.wording import interval, ordinal, r3, r4
from azmat.experiment.studies.scores import Estimate, Scores

# The few runs far below the rest would flatten the curve, so they may fall off the axis.
_FLOOR = 0.4
# Inches. Placed by hand: matplotlib's layout engine would double this figure's time.
_LEFT, _BELOW, _BETWEEN, _TITLE = 0.42, 0.42, 0.1, 0.36
_LARGEST = 2.2


def draw_ranking(
    runs: pd.DataFrame,
    systems: Mapping[str, Estimate],
    rank: Callable[[str], int | None],
    narrow: bool,
) -> Canvas:
    canvas = new_canvas(narrow, 4.2 if narrow else 3.5)
    axes = canvas.add_subplot()
    axes.plot(runs["rank"], runs["mean"], "o", color=PALE, markersize=2.6 if narrow else 4.4)
    paper = runs[runs["run"].str.startswith("AZMAT")].iloc[0]
    # The figure, the name, the place, where the point lies and its colour.
    marks = [
        (runs["mean"].iloc[0], "2015 winner", f", {ordinal(1)}", 1.0, GREY),
        (paper["mean"], "AZMAT in 2015", f", {ordinal(paper['rank'])}", paper["rank"], GREY),
    ]
    # Systems above the winner have no place. They stand side by side, so that intervals show.
    step, left, bottom = 3 if narrow else 1.6, 0.0, _FLOOR
    for name, r in reversed(list(systems.items())):
        if r.value is None or (place := rank(name)) is None:
            continue
        left -= step if place == 1 else 0
        x, colour = left if place == 1 else place - 0.5, ORANGE if name == "SUGA" else BLUE
        axes.plot([x, x], np.array([r.low, r.high], dtype=float), color=colour)
        marks.append((r.value, name, "" if place == 1 else f", {ordinal(place)}", x, colour))
        bottom = min(bottom, (r.low or r.value) - 0.03)

    marks.sort()
    top, right = max(0.9, marks[-1][0] + 0.04), len(runs) + 2
    gap = (top - bottom) * (0.09 if narrow else 0.062)
    heights = spread([mark[0] for mark in marks], gap, top - gap / 2)
    for (value, name, placed, x, colour), y in zip(marks, heights, strict=True):
        axes.plot(x, value, "o" if colour == GREY else "D", color=colour)
        line = [x, right, right + 3], [value, value, y]
        axes.plot(*line, ":", color=colour, linewidth=0.7, clip_on=False, zorder=1)
        text = name + ("\n" if narrow else ": ") + r4(value) + placed
        axes.text(right + 4, y, text, va="center", color=colour, linespacing=1.2)
    axes.set(xlim=(left - 3, right), ylim=(bottom, top), ylabel="Weighted mean Pearson r")
    axes.set_xticks([1, *range(20, len(runs) - 5, 20), len(runs)])
    axes.set_xlabel(f"Place among the {len(runs)} runs")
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


def draw_scatter(
    scores: Scores, systems: Sequence[str], domains: Sequence[str], narrow: bool
) -> Canvas:
    """Systems run down the page and domains across it; on a phone, the other way round."""
    down = narrow or len(domains) < len(systems)
    rows, columns = (len(domains), len(systems)) if down else (len(systems), len(domains))
    canvas = new_canvas(narrow, 1)
    canvas.set_layout_engine(None)
    width = canvas.get_figwidth()
    side = min((width - _LEFT) / columns, _LARGEST) - _BETWEEN
    height = _BELOW + rows * (side + _TITLE + _BETWEEN) + (0.1 if down else -0.1)
    canvas.set_figheight(height)
    for (i, system), (j, domain) in product(enumerate(systems), enumerate(domains)):
        row, column = (j, i) if down else (i, j)
        x = _LEFT + column * (side + _BETWEEN)
        y = _BELOW + (rows - 1 - row) * (side + _TITLE + _BETWEEN)
        axes = canvas.add_axes((x / width, y / height, side / width, side / height))
        at, r = scores.domains[domain], scores.in_domain(system, domain)
        axes.plot([0, 5], [0, 5], color=GREY, linewidth=0.6)
        axes.plot(
            scores.gold[at],
            scores.predictions[system][at].clip(-1, 6),
            "o",
            color=ORANGE if system == "SUGA" else BLUE,
            markersize=2 if len(at) > 150 else 3.2,
            markeredgewidth=0,
            alpha=0.35 if len(at) > 150 else 0.7,
            rasterized=len(at) > 150,
        )
        axes.set(xlim=(-0.3, 5.3), ylim=(-1.15, 6.15))
        axes.set_xticks([0, 5], ["0", "5"] if row == rows - 1 else ["", ""])
        axes.set_yticks([0, 5], ["0", "5"] if column == 0 else ["", ""])
        figure = "undefined" if r.value is None else f"{r3(r.value)} {interval(r)}"
        title = f"{label(domain, int(side * 17), 1)}\n{figure}"
        axes.text(0, 1.01, title, fontsize=8, va="bottom", transform=axes.transAxes)
        if down and row == 0:
            canvas.text(x / width, 1 - 0.03 / height, system, weight="bold", va="top")
        if not down and column == 0:
            axes.set_ylabel(f"{system} score", weight="bold")
    middle = (_LEFT + columns * (side + _BETWEEN) / 2) / width
    canvas.text(middle, 0.05 / height, "Rating", ha="center")
    if down:
        canvas.text(0.01, 0.5, "Score", rotation=90, va="center")
    return canvas


def draw_contrasts(contrasts: pd.DataFrame, narrow: bool) -> Canvas:
    canvas = new_canvas(narrow, 2.6)
    axes = canvas.add_subplot()
    kinds = list(contrasts["kind"].unique())
    name_rows(axes, kinds)
    systems = contrasts.groupby("system", sort=False)
    offsets = np.linspace(-0.22, 0.22, len(systems))
    for (system, rows), offset, (colour, marker) in zip(
        systems, offsets, cycle(SERIES), strict=False
    ):
        heights = np.array([kinds.index(kind) for kind in rows["kind"]]) + offset
        axes.plot(rows["score"], heights, marker, color=colour, alpha=0.6, label=system)
    axes.set(xlim=(-0.1, 5.1), xlabel="Score against the original sentence")
    canvas.legend(loc="outside upper center", ncols=2 if narrow else 4)
    return canvas
