"""Dots with intervals, a row each: systems, variants and effects."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from azmat.experiment.report.figures.canvas import (
    GREY,
    INK,
    SERIES,
    Canvas,
    correlation_ticks,
    label,
    name_rows,
    new_canvas,
)
from azmat.experiment.report.phrase_study import HELPS, Finding
from azmat.experiment.report.tables import Table
from azmat.experiment.report.wording import change, composer, r3
from azmat.experiment.studies.effects import SPLITS
from azmat.experiment.studies.scores import Estimate

Rows = Mapping[str, Estimate]


def draw_scores(panels: Mapping[str, Rows], measure: str, reference: str, narrow: bool) -> Canvas:
    """A dotted line marks the row named ``reference``, if there is one."""
    canvas, grid = _stack(panels, 0.25, measure, narrow)
    for axes, rows in zip(grid, panels.values(), strict=True):
        _dots(axes, list(rows.values()), 0, *SERIES[0])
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
        _dots(axes, list(rows.values()), 0, *SERIES[0], is_effect=True)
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
        panels[heading] = {
            composer(name): [effects.get(name, Estimate(None)) for effects in splits]
            for name in study.composers
        }
    canvas, grid = _stack(panels, 0.34, f"Change in {study.measure[-1]}", narrow, not narrow)
    return _by_split(canvas, grid, panels)


def _stack(
    panels: Mapping[str, Mapping],
    row_inches: float,
    measure: str,
    narrow: bool,
    across: bool = False,
) -> tuple[Canvas, list[Axes]]:
    """Titled panels of named rows, on one scale. Those that go ``across`` share their rows."""
    sizes = [len(rows) for rows in panels.values()][: 1 if across else None]
    canvas = new_canvas(narrow, 0.6 + 0.3 * len(sizes) + row_inches * sum(sizes))
    shape = len(sizes), len(panels) // len(sizes)
    grid = list(canvas.subplots(*shape, sharex=True, squeeze=False, height_ratios=sizes).flat)
    for axes, (title, rows) in zip(grid, panels.items(), strict=True):
        lines = ([label(line, 19 if narrow else 30) for line in name.split("\n")] for name in rows)
        name_rows(axes, ["\n".join(name) for name in lines])
        axes.tick_params(labelleft=axes is grid[0] or not across)
        axes.set_title(label(title, 26 if narrow else 60))
        correlation_ticks(axes.xaxis, 4 if narrow or across else 8)
        axes.set_xlabel(measure if across or axes is grid[-1] else "")
    return canvas, grid


def _by_split(canvas: Canvas, grid: list[Axes], panels: Mapping[str, Mapping]) -> Canvas:
    for axes, rows in zip(grid, panels.values(), strict=True):
        axes.axvline(0, color=INK, linewidth=0.9)
        for place, split in enumerate(SPLITS):
            colour, marker = SERIES[place]
            effects = [splits[place] for splits in rows.values()]
            _dots(axes, effects, 0.34 * place - 0.17, colour, marker, is_effect=True)
            axes.plot([], [], color=colour, marker=marker, label=split)
    canvas.legend(*grid[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return canvas


def _dots(
    axes: Axes,
    rows: Sequence[Estimate],
    offset: float,
    colour: str,
    marker: str,
    is_effect: bool = False,
) -> None:
    """An effect's marker is hollow unless its interval excludes zero."""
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
