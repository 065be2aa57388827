"""The paper's idea, and the figures on the questions that it left open."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.ticker import MaxNLocator, NullLocator

from azmat.compose.composer import unit_rows
from azmat.experiment.report.canvas import BLUE, GREEN, GREY, INK, ORANGE, PALE, SERIES, Canvas
from azmat.experiment.report.tables import label, r2

# Each sentence's words, and its phrases as pairs of earlier nodes.
_A = ["young", "dogs", "chase", "cats"], [(0, 1), (2, 3), (4, 5)]
_B = ["puppies", "follow", "kittens"], [(1, 2), (0, 3)]
_COLOURS = LinearSegmentedColormap.from_list("signed", [ORANGE, "white", BLUE])
_PANELS = {"": "On its own", "partial_": "Beyond the words (partial r)"}
NAMED, DRAWN = 4, 20
_LEAST = 1e-5
_CENTRED: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False}
_LOOKS = {"training": (ORANGE, "s--"), "held out": (BLUE, "o-")}
SHARES = {
    "Cosines": {"kept": "kept", "too_deep": "too deep", "overfull": "no room"},
    "Slots": {"used": "used", "repeated": "repeats", "empty": "empty"},
}


def draw_idea(word_vectors: Callable[[Sequence[str]], np.ndarray], narrow: bool) -> Canvas:
    canvas = Canvas(narrow, 5.4 if narrow else 2.8)
    halves = canvas.add_gridspec(2, 1) if narrow else canvas.add_gridspec(1, 2)
    first, second = (canvas.add_subfigure(halves[place]) for place in range(2))
    trees, axes = first.subplots(2), second.add_subplot()
    texts = [_draw_tree(*pair) for pair in zip(trees, "AB", (_A, _B), strict=True)]
    sums = ([word_vectors(text.split()).sum(axis=0) for text in nodes] for nodes in texts)
    a, b = (unit_rows(np.array(vectors)) for vectors in sums)
    cosines = a @ b.T
    # Two words, a word and a phrase, or two phrases.
    kinds = np.add.outer(*(np.char.count(nodes, " ").clip(max=1) for nodes in texts))
    colours = np.array([to_rgb(colour) for colour in (BLUE, GREEN, ORANGE)])[kinds]
    strength = 0.08 + 0.5 * cosines.clip(0, 1) ** 2
    axes.pcolormesh(1 - (1 - colours) * strength[..., None], edgecolor="white")
    for (y, x), cosine in np.ndenumerate(cosines):
        axes.text(x + 0.5, y + 0.5, r2(cosine), **_CENTRED)
    axes.set_xticks(np.arange(len(b)) + 0.5, [text.replace(" ", "\n") for text in texts[1]], size=8)
    axes.set_yticks(np.arange(len(a)) + 0.5, [label(text, 12) for text in texts[0]], size=8)
    axes.invert_yaxis()
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    return canvas


def _draw_tree(axes: Axes, name: str, tree: tuple[list[str], list[tuple[int, int]]]) -> list[str]:
    """Each node's text, words first."""
    words, phrases = tree
    nodes = [(word, float(x), 0) for x, word in enumerate(words)]
    for children in phrases:
        texts, places, depths = zip(*(nodes[child] for child in children), strict=True)
        x, depth = sum(places) / 2, max(depths) + 1
        axes.plot([places[0], x, places[1]], [depths[0], depth, depths[1]], color=GREY, lw=0.8)
        nodes.append((" ".join(texts), x, depth))
    for text, x, depth in nodes:
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": ORANGE if depth else BLUE}
        axes.text(x, depth, text, bbox=box, size=8.5, **_CENTRED)
    axes.text(-0.5, 2, name, weight="bold", va="center")
    axes.set(xlim=(-0.5, len(words) - 0.5), ylim=(-0.5, 2.5))
    axes.set_axis_off()
    return [text for text, _, _ in nodes]


def draw_depths(table: pd.DataFrame, narrow: bool) -> Canvas:
    canvas = Canvas(narrow, 6.2 if narrow else 3.2)
    deepest = int(table["depth_a"].max())
    names = ["words", *map(str, range(1, deepest)), f"{deepest}+"]
    largest = max(0.1, *table[["r", "partial_r"]].abs().max().dropna())
    grid = canvas.panels(2, 1 if narrow else 2)
    for axes, (prefix, title) in zip(grid, _PANELS.items(), strict=True):
        cells = table.pivot(index="depth_a", columns="depth_b")
        r, low, high = (cells[prefix + name].to_numpy(float) for name in ("r", "low", "high"))
        edges = np.arange(deepest + 2) - 0.5
        axes.pcolormesh(edges, edges, r, cmap=_COLOURS, vmin=-largest, vmax=largest)
        for (y, x), value in np.ndenumerate(r):
            sure = low[y, x] > 0 or high[y, x] < 0
            text = "–" if np.isnan(value) else r2(value) if sure else f"({r2(value)})"
            colour = "white" if abs(value) > 0.72 * largest else INK if sure else GREY
            axes.text(x, y, text, color=colour, size=8.5, **_CENTRED)
        axes.invert_yaxis()
        axes.set_xticks(range(deepest + 1), names)
        axes.set_yticks(range(deepest + 1), names)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.set(title=title, xlabel="Depth in one sentence")
        if narrow or axes is grid[0]:
            axes.set_ylabel("Depth in the other", labelpad=-8)
    return canvas


def draw_spectra(spectra: pd.DataFrame, narrow: bool) -> Canvas:
    variants = spectra.groupby("variant", sort=False)
    columns = 2 if narrow else len(variants)
    canvas = Canvas(narrow, 0.4 + 2.7 * -(-len(variants) // columns))
    grid = canvas.panels(len(variants), columns)
    for place, (variant, rows) in enumerate(variants):
        axes, labels = grid[place], rows.groupby("label")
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


def draw_c_curve(curves: Mapping[str, Mapping], in_force: float, narrow: bool) -> Canvas:
    canvas = Canvas(narrow, 2.6)
    axes = canvas.add_subplot(xscale="log")
    for (name, (colour, line)), scheme in zip(_LOOKS.items(), ("train", "unknown"), strict=True):
        costs = list(curves[scheme])
        figures = [(r.value, r.low, r.high) for r in curves[scheme].values()]
        r, low, high = np.array(figures, dtype=float).T
        axes.plot(costs, r, line, color=colour, label=name)
        axes.vlines(costs, low, high, color=colour)
    ticks = costs[:: -(-len(costs) // (6 if narrow else 12))]
    axes.set_xticks(ticks, [f"{cost:g}" for cost in ticks], fontsize=8 if narrow else 9)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlabel="C (larger is less regularised)", ylabel="Weighted mean Pearson r")
    canvas.correlation_ticks(axes.yaxis)
    return _marked(canvas, axes, in_force, "C in force")


def draw_loss(loss: pd.DataFrame, kept: int, narrow: bool) -> Canvas:
    canvas = Canvas(narrow, 2.4)
    axes = canvas.add_subplot()
    for (name, (colour, line)), column in zip(_LOOKS.items(), ("train", "held_out"), strict=True):
        if loss[column].notna().any():
            axes.plot(loss["epoch"], loss[column], line, color=colour, label=name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="Epoch", ylabel="Squared error per word")
    return _marked(canvas, axes, kept, "epoch kept")


def _marked(canvas: Canvas, axes: Axes, x: float, name: str) -> Canvas:
    axes.axvline(x, color=GREY, linewidth=0.9, linestyle=":", label=name, zorder=1)
    axes.grid(axis="y")
    canvas.legend(loc="outside upper center", ncols=3, handlelength=1.6)
    return canvas


def draw_widths(widths: pd.DataFrame, narrow: bool) -> Canvas:
    canvas = Canvas(narrow, 3.0 if narrow else 1.55)
    grid = canvas.panels(len(SHARES), 1 if narrow else len(SHARES))
    for axes, (title, parts) in zip(grid, SHARES.items(), strict=True):
        canvas.name_rows(axes, list(widths["subsystem"]))
        left = np.zeros(len(widths))
        for (column, name), colour in zip(parts.items(), (BLUE, PALE, ORANGE), strict=True):
            shares = widths[f"{title.lower()}_{column}"].to_numpy()
            bars = axes.barh(range(len(widths)), shares, left=left, color=colour, label=name)
            texts = [f"{share:.0%}" if share > 0.07 else "" for share in shares]
            ink = INK if colour == PALE else "white"
            axes.bar_label(bars, texts, label_type="center", color=ink, fontsize=8.5)
            left = left + shares
        axes.set(title=title, xlim=(0, 1), xticks=[])
        axes.spines["bottom"].set_visible(False)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, handlelength=1)
    return canvas
