"""What the fixed block widths do to the cosines of real trees."""

import numpy as np
import pandas as pd

from azmat.experiment.report.figures.canvas import (
    BLUE,
    INK,
    ORANGE,
    PALE,
    Canvas,
    name_rows,
    new_canvas,
    panels,
)

SHARES = {
    "Cosines": {
        "cosines_kept": "kept",
        "cosines_too_deep": "too deep",
        "cosines_overfull": "no room",
    },
    "Slots": {"slots_used": "used", "slots_repeated": "repeats", "slots_empty": "empty"},
}


def draw_widths(widths: pd.DataFrame, narrow: bool) -> Canvas:
    canvas = new_canvas(narrow, 3.0 if narrow else 1.55)
    grid = panels(canvas, len(SHARES), 1 if narrow else len(SHARES))
    for axes, (title, parts) in zip(grid, SHARES.items(), strict=True):
        name_rows(axes, list(widths["subsystem"]))
        left = np.zeros(len(widths))
        for (column, name), colour in zip(parts.items(), (BLUE, PALE, ORANGE), strict=True):
            shares = widths[column].to_numpy()
            bars = axes.barh(range(len(widths)), shares, left=left, color=colour, label=name)
            texts = [f"{share:.0%}" if share > 0.07 else "" for share in shares]
            ink = INK if colour == PALE else "white"
            axes.bar_label(bars, texts, label_type="center", color=ink, fontsize=8.5)
            left = left + shares
        axes.set(title=title, xlim=(0, 1), xticks=[])
        axes.spines["bottom"].set_visible(False)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, handlelength=1)
    return canvas
