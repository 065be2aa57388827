"""Training against held-out: the regressor's C, and the autoencoder's epochs."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from azmat.experiment.report.figures.canvas import (
    BLUE,
    GREY,
    ORANGE,
    Canvas,
    correlation_ticks,
    new_canvas,
)
from azmat.experiment.studies.scores import Estimate

_LOOKS = {"training": (ORANGE, "s--"), "held out": (BLUE, "o-")}


def draw_c_curve(
    curves: Mapping[str, Mapping[float, Estimate]], in_force: float, narrow: bool
) -> Canvas:
    canvas = new_canvas(narrow, 2.6)
    axes = canvas.add_subplot(xscale="log")
    for (name, (colour, line)), scheme in zip(_LOOKS.items(), ("train", "unknown"), strict=True):
        costs = list(curves[scheme])
        r, low, high = np.array(
            [(it.value, it.low, it.high) for it in curves[scheme].values()], dtype=float
        ).T
        axes.plot(costs, r, line, color=colour, label=name)
        axes.vlines(costs, low, high, color=colour)
    _mark(axes, in_force, "C in force")
    ticks = costs[:: -(-len(costs) // (6 if narrow else 12))]
    axes.set_xticks(ticks, [f"{cost:g}" for cost in ticks], fontsize=8 if narrow else 9)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlabel="C (larger is less regularised)", ylabel="Weighted mean Pearson r")
    correlation_ticks(axes.yaxis)
    return _finish(canvas, axes)


def draw_loss(loss: pd.DataFrame, kept: int, narrow: bool) -> Canvas:
    canvas = new_canvas(narrow, 2.4)
    axes = canvas.add_subplot()
    for (name, (colour, line)), column in zip(_LOOKS.items(), ("train", "held_out"), strict=True):
        if loss[column].notna().any():
            axes.plot(loss["epoch"], loss[column], line, color=colour, label=name)
    _mark(axes, kept, "epoch kept")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="Epoch", ylabel="Squared error per word")
    return _finish(canvas, axes)


def _mark(axes: Axes, x: float, name: str) -> None:
    axes.axvline(x, color=GREY, linewidth=0.9, linestyle=":", label=name, zorder=1)


def _finish(canvas: Canvas, axes: Axes) -> Canvas:
    axes.grid(axis="y")
    canvas.legend(loc="outside upper center", ncols=3, handlelength=1.6)
    return canvas
