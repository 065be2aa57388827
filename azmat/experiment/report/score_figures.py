"""The figures of how systems, variants and composers score: mostly dots with intervals."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle, product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from azmat.experiment.report.canvas import BLUE, GREY, INK, ORANGE, PALE, SERIES, Canvas
from azmat.experiment.report.evidence import HELPS, Finding
from azmat.experiment.report.tables import Table, change, composer, interval, label, ordinal, r3, r4
from azmat.experiment.scores import SPLITS, Scores
from azmat.stats.bootstrap import Estimate

# The few runs far below the rest would flatten the curve, so they may fall off the axis.
_FLOOR = 0.4
# Inches. Placed by hand: matplotlib's layout engine would double this figure's time.
_LEFT, _BELOW, _BETWEEN, _TITLE = 0.42, 0.42, 0.1, 0.36
_LARGEST = 2.2
Panels = Mapping[str, Mapping]  # by title, each one's rows by name


def draw_scores(panels: Panels, measure: str, reference: str, narrow: bool) -> Canvas:
    """A dotted line marks the row named ``reference``, if there is one."""
    canvas, grid = _stack(panels, 0.25, measure, narrow)
    for axes, rows in zip(grid, panels.values(), strict=True):
        _dots(axes, list(rows.values()))
        _values(axes, ["" if r.value is None else r3(r.value) for r in rows.values()])
        if (line := rows.get(reference, Estimate(None)).value) is not None:
            axes.axvline(line, color=GREY, linewidth=0.8, linestyle=":")
    return canvas


def draw_conclusions(table: Table, narrow: bool) -> Canvas:
    """A panel for each conclusion in the table of them."""
    panels: dict[str, dict] = {}
    for claim, verdict, comparison, difference in table.rows:
        panels.setdefault(f"{claim}: {verdict}", {})[comparison] = difference
    canvas, grid = _stack(panels, 0.33 if narrow else 0.25, "Difference in r", narrow)
    for axes, rows in zip(grid, panels.values(), strict=True):
        axes.axvline(0, color=INK, linewidth=0.9)
        _dots(axes, list(rows.values()), is_effect=True)
        _values(axes, ["" if d.value is None else change(d.value) for d in rows.values()])
    return canvas


def draw_answer(findings: Sequence[Finding], narrow: bool) -> Canvas:
    """A panel for each verdict."""
    panels: dict[str, dict[str, list[Estimate]]] = {}
    for finding in sorted(findings, key=lambda finding: finding.verdict != HELPS):
        where = finding.title.replace("’s", ",") if narrow else finding.title
        rows = panels.setdefault(finding.verdict.capitalize(), {})
        name = f"{where.removesuffix(' pairs')}\n{composer(finding.composer)}"
        rows[name] = [finding.effect("phrases", split) for split in SPLITS]
    canvas, grid = _stack(panels, 0.4, "Gain in correlation", narrow)
    return _by_split(canvas, grid, panels)


def draw_effects(finding: Finding, contrasts: Mapping[str, str], narrow: bool) -> Canvas:
    """Every composer on the finding's pairs, in a panel for each contrast and its heading."""
    study = finding.study
    panels = {}
    for contrast, heading in contrasts.items():
        splits = [study.effects(contrast, split, finding.part) for split in SPLITS]
        effects = {n: [split.get(n, Estimate(None)) for split in splits] for n in study.composers}
        panels[heading] = {composer(name): both for name, both in effects.items()}
    canvas, grid = _stack(panels, 0.34, f"Change in {study.measure[-1]}", narrow, not narrow)
    return _by_split(canvas, grid, panels)


def _stack(
    panels: Panels, row_inches: float, measure: str, narrow: bool, across: bool = False
) -> tuple[Canvas, list[Axes]]:
    """Titled panels of named rows, on one scale. Those that go ``across`` share their rows."""
    sizes = [len(rows) for rows in panels.values()][: 1 if across else None]
    canvas = Canvas(narrow, 0.6 + 0.3 * len(sizes) + row_inches * sum(sizes))
    shape = len(sizes), len(panels) // len(sizes)
    grid = list(canvas.subplots(*shape, sharex=True, squeeze=False, height_ratios=sizes).flat)
    for axes, (title, rows) in zip(grid, panels.items(), strict=True):
        lines = ([label(line, 19 if narrow else 30) for line in name.split("\n")] for name in rows)
        canvas.name_rows(axes, ["\n".join(name) for name in lines])
        axes.tick_params(labelleft=axes is grid[0] or not across)
        axes.set_title(label(title, 26 if narrow else 60))
        canvas.correlation_ticks(axes.xaxis, 4 if narrow or across else 8)
        axes.set_xlabel(measure if across or axes is grid[-1] else "")
    return canvas, grid


def _by_split(canvas: Canvas, grid: list[Axes], panels: Panels) -> Canvas:
    for axes, rows in zip(grid, panels.values(), strict=True):
        axes.axvline(0, color=INK, linewidth=0.9)
        for place, split in enumerate(SPLITS):
            colour, marker = SERIES[place]
            effects = [splits[place] for splits in rows.values()]
            _dots(axes, effects, 0.34 * place - 0.17, place, is_effect=True)
            axes.plot([], [], color=colour, marker=marker, label=split)
    canvas.legend(*grid[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return canvas


def _dots(
    axes: Axes, rows: list[Estimate], offset: float = 0, series: int = 0, is_effect: bool = False
) -> None:
    """An effect's marker is hollow unless its interval excludes zero."""
    colour, marker = SERIES[series]
    for y, row in enumerate(rows):
        if row.value is None:
            where = axes.get_yaxis_transform()
            axes.text(0.02, y + offset, "undefined", va="center", color=colour, transform=where)
            continue
        face = "white" if is_effect and row.side() not in ("above", "below") else colour
        axes.plot(np.array([row.low, row.high], dtype=float), [y + offset] * 2, color=colour)
        axes.plot(row.value, y + offset, color=colour, marker=marker, markerfacecolor=face)


def _values(axes: Axes, texts: Sequence[str]) -> None:
    for y, text in enumerate(texts):
        axes.text(1.02, y, text, va="center", transform=axes.get_yaxis_transform())


def draw_ranking(runs: pd.DataFrame, systems: Mapping, rank: Callable, narrow: bool) -> Canvas:
    canvas = Canvas(narrow, 4.2 if narrow else 3.5)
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
    canvas.correlation_ticks(axes.yaxis)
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


def draw_scatter(scores: Scores, systems: list[str], domains: list[str], narrow: bool) -> Canvas:
    """Systems run down the page and domains across it; on a phone, the other way round."""
    down = narrow or len(domains) < len(systems)
    rows, columns = (len(domains), len(systems)) if down else (len(systems), len(domains))
    canvas = Canvas(narrow, 1)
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
        colour, is_dense = ORANGE if system == "SUGA" else BLUE, len(at) > 150
        dots: Any = {"ms": 2, "alpha": 0.35} if is_dense else {"ms": 3.2, "alpha": 0.7}
        points = scores.gold[at], scores.predictions[system][at].clip(-1, 6)
        axes.plot(*points, "o", color=colour, markeredgewidth=0, rasterized=is_dense, **dots)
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
    canvas = Canvas(narrow, 2.6)
    axes = canvas.add_subplot()
    kinds = list(contrasts["kind"].unique())
    canvas.name_rows(axes, kinds)
    systems = contrasts.groupby("system", sort=False)
    offsets = np.linspace(-0.22, 0.22, len(systems))
    for (system, rows), offset, (colour, marker) in zip(systems, offsets, cycle(SERIES)):
        heights = np.array([kinds.index(kind) for kind in rows["kind"]]) + offset
        axes.plot(rows["score"], heights, marker, color=colour, alpha=0.6, label=system)
    axes.set(xlim=(-0.1, 5.1), xlabel="Score against the original sentence")
    canvas.legend(loc="outside upper center", ncols=2 if narrow else 4)
    return canvas
