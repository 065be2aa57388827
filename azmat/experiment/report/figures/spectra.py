"""The singular spectrum of each label's matrix."""

import pandas as pd
from matplotlib.ticker import NullLocator

from azmat.experiment.report.figures.canvas import PALE, SERIES, Canvas, label, new_canvas, panels

NAMED, DRAWN = 4, 20
_LEAST = 1e-5


def draw_spectra(spectra: pd.DataFrame, narrow: bool) -> Canvas:
    variants = spectra.groupby("variant", sort=False)
    columns = 2 if narrow else len(variants)
    canvas = new_canvas(narrow, 0.4 + 2.7 * -(-len(variants) // columns))
    for place, (axes, (variant, rows)) in enumerate(
        zip(panels(canvas, len(variants), columns), variants, strict=True)
    ):
        labels = rows.groupby("label")
        triples = labels["triples"].first()
        commonest = triples.sort_values(ascending=False, kind="stable").index[:DRAWN]
        for order, name in enumerate(commonest):
            curve = labels.get_group(name)
            line = curve["rank"].to_numpy(), curve["share"].to_numpy().clip(_LEAST / 10)
            if order < NAMED:
                colour, marker = SERIES[order]
                text = label(str(name), 14, 1)
                axes.plot(*line, color=colour, marker=marker, markevery=[0, -1], label=text)
            else:
                axes.plot(*line, color=PALE, linewidth=0.6, zorder=1)
        first = place % columns == 0
        axes.set(title=str(variant), yscale="log", ylim=(_LEAST, 1.6), xlabel="Singular value")
        axes.set_yticks([1, 0.01, 0.0001], ["100%", "1%", ".01%"] if first else [""] * 3)
        axes.yaxis.set_minor_locator(NullLocator())
        axes.set_xticks(sorted({1, int(rows["rank"].max() + 1) // 2, int(rows["rank"].max())}))
        axes.grid(axis="y")
        if first:
            axes.set_ylabel("Share of squared norm")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.26), fontsize=8, labelspacing=0.15)
    return canvas
