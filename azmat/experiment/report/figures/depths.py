"""Which pairs of depths carry signal."""

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap

from azmat.experiment.report.figures.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    Canvas,
    new_canvas,
    panels,
)
from azmat.experiment.report.wording import r2

_COLOURS = LinearSegmentedColormap.from_list("signed", [ORANGE, "white", BLUE])
_PANELS = {"": "On its own", "partial_": "Beyond the words (partial r)"}


def draw_depths(table: pd.DataFrame, narrow: bool) -> Canvas:
    canvas = new_canvas(narrow, 6.2 if narrow else 3.2)
    deepest = int(table["depth_a"].max())
    names = ["words", *map(str, range(1, deepest)), f"{deepest}+"]
    largest = max(0.1, *table[["r", "partial_r"]].abs().max().dropna())
    grid = panels(canvas, 2, 1 if narrow else 2)
    for axes, (prefix, title) in zip(grid, _PANELS.items(), strict=True):
        r, low, high = (
            table.pivot(index="depth_a", columns="depth_b", values=prefix + name).to_numpy(float)
            for name in ("r", "low", "high")
        )
        edges = np.arange(deepest + 2) - 0.5
        axes.pcolormesh(edges, edges, r, cmap=_COLOURS, vmin=-largest, vmax=largest)
        for (y, x), value in np.ndenumerate(r):
            sure = low[y, x] > 0 or high[y, x] < 0
            text = "–" if np.isnan(value) else r2(value) if sure else f"({r2(value)})"
            colour = "white" if abs(value) > 0.72 * largest else INK if sure else GREY
            axes.text(
                x, y, text, ha="center", va="center", color=colour, fontsize=8.5, in_layout=False
            )
        axes.invert_yaxis()
        axes.set_xticks(range(deepest + 1), names)
        axes.set_yticks(range(deepest + 1), names)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.set(title=title, xlabel="Depth in one sentence")
        if narrow or axes is grid[0]:
            axes.set_ylabel("Depth in the other", labelpad=-8)
    return canvas
