"""Scores against ratings, for each system in each domain."""

from collections.abc import Sequence
from itertools import product

from azmat.experiment.report.figures.canvas import BLUE, GREY, ORANGE, Canvas, label, new_canvas
from azmat.experiment.report.wording import interval, r3
from azmat.experiment.studies.scores import Scores

# Inches. Placed by hand: matplotlib's layout engine would double this figure's time.
_LEFT, _BELOW, _BETWEEN, _TITLE = 0.42, 0.42, 0.1, 0.36
_LARGEST = 2.2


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
