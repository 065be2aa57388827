"""Dots with intervals, one row each: systems, variants and the forest plot."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes

from azmat.experiment.report.figures.canvas import (
    BLUE,
    GREY,
    INK,
    SERIES,
    Canvas,
    correlation_ticks,
    label,
    name_rows,
    new_canvas,
    panels,
)
from azmat.experiment.report.wording import r3
from azmat.experiment.studies.scores import Estimate

Rows = Mapping[str, Estimate]


def draw_rows(rows: Rows, measure: str, narrow: bool, reference: str | None = None) -> Canvas:
    canvas = new_canvas(narrow, 0.65 + 0.27 * len(rows))
    axes = canvas.add_subplot()
    name_rows(axes, [label(name, 20) for name in rows])
    _dots(axes, list(rows.values()), 0, BLUE, "o")
    if reference and (line := rows[reference].value) is not None:
        axes.axvline(line, color=GREY, linewidth=0.8, linestyle=":")
    for y, it in enumerate(rows.values()):
        if it.value is not None:
            axes.text(1.02, y, r3(it.value), va="center", transform=axes.get_yaxis_transform())
    axes.set_xlabel(measure)
    correlation_ticks(axes.xaxis, 4 if narrow else 8)
    return canvas


def draw_forest(effects: Mapping[str, Mapping[str, Rows]], measure: str, narrow: bool) -> Canvas:
    """``effects[panel][split][composer]``. The panels share one scale."""
    names = list(dict.fromkeys(it for rows in next(iter(effects.values())).values() for it in rows))
    height = 0.75 + 0.42 * len(names)
    canvas = new_canvas(narrow, 0.3 + height * (len(effects) if narrow else 1))
    grid = panels(canvas, len(effects), 1 if narrow else len(effects))
    for axes, (title, splits) in zip(grid, effects.items(), strict=True):
        axes.sharex(grid[0])
        name_rows(axes, [label(name, 16) for name in names])
        axes.tick_params(labelleft=narrow or axes is grid[0])
        axes.axvline(0, color=INK, linewidth=0.9)
        for offset, series, (split, rows) in zip(
            (-0.16, 0.16), SERIES, splits.items(), strict=False
        ):
            _dots(axes, [rows.get(it, Estimate(None)) for it in names], offset, *series)
            axes.plot([], [], color=series[0], marker=series[1], label=split)
        axes.set_title(title)
        axes.set_xlabel(measure)
        correlation_ticks(axes.xaxis, 5)
    canvas.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return canvas


def _dots(axes: Axes, rows: Sequence[Estimate], offset: float, colour: str, marker: str) -> None:
    for y, it in enumerate(rows):
        if it.value is None:
            where = axes.get_yaxis_transform()
            axes.text(0.02, y + offset, "undefined", va="center", color=colour, transform=where)
            continue
        if it.low is not None and it.high is not None:
            axes.plot([it.low, it.high], [y + offset] * 2, color=colour)
        axes.plot(it.value, y + offset, color=colour, marker=marker)
