"""Each system's scores for minimal pairs, by the kind of change."""

import numpy as np
import pandas as pd

from azmat.experiment.report.figures.canvas import SERIES, Canvas, name_rows, new_canvas


def draw_contrasts(contrasts: pd.DataFrame, narrow: bool) -> Canvas:
    canvas = new_canvas(narrow, 2.4)
    axes = canvas.add_subplot()
    kinds = list(contrasts["kind"].unique())
    name_rows(axes, kinds)
    systems = contrasts.groupby("system", sort=False)
    offsets = np.linspace(-0.17, 0.17, len(systems))
    for (system, rows), offset, (colour, marker) in zip(systems, offsets, SERIES, strict=False):
        heights = np.array([kinds.index(kind) for kind in rows["kind"]]) + offset
        axes.plot(rows["score"], heights, marker, color=colour, alpha=0.6, label=system)
    axes.set(xlim=(-0.1, 5.1), xlabel="Score against the original sentence")
    canvas.legend(loc="outside upper center", ncols=len(systems))
    return canvas
