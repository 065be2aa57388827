"""The paper's idea: two trees, and the cosine of every node of one with every node of the other."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from azmat.compose.pooled import unit_rows
from azmat.experiment.report.figures.canvas import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    Canvas,
    label,
    new_canvas,
)
from azmat.experiment.report.wording import r2

# Each sentence's words, and its phrases as pairs of earlier nodes.
_A = ["young", "dogs", "chase", "cats"], [(0, 1), (2, 3), (4, 5)]
_B = ["puppies", "follow", "kittens"], [(1, 2), (0, 3)]


def draw_idea(word_vectors: Callable[[Sequence[str]], np.ndarray], narrow: bool) -> Canvas:
    canvas = new_canvas(narrow, 5.4 if narrow else 2.8)
    halves = canvas.add_gridspec(2, 1) if narrow else canvas.add_gridspec(1, 2)
    first, second = (canvas.add_subfigure(halves[place]) for place in range(2))
    trees, axes = first.subplots(2), second.add_subplot()
    texts = [_draw_tree(*pair) for pair in zip(trees, "AB", (_A, _B), strict=True)]
    a, b = (
        unit_rows(np.array([word_vectors(text.split()).sum(axis=0) for text in nodes]))
        for nodes in texts
    )
    cosines = a @ b.T
    # Two words, a word and a phrase, or two phrases.
    kinds = np.add.outer(*(np.char.count(nodes, " ").clip(max=1) for nodes in texts))
    colours = np.array([to_rgb(colour) for colour in (BLUE, GREEN, ORANGE)])[kinds]
    axes.pcolormesh(
        1 - (1 - colours) * (0.08 + 0.5 * cosines.clip(0, 1) ** 2)[..., None], edgecolor="white"
    )
    for (y, x), cosine in np.ndenumerate(cosines):
        axes.text(x + 0.5, y + 0.5, r2(cosine), ha="center", va="center", in_layout=False)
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
        axes.plot(
            [places[0], x, places[1]], [depths[0], depth, depths[1]], color=GREY, linewidth=0.8
        )
        nodes.append((" ".join(texts), x, depth))
    for text, x, depth in nodes:
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": ORANGE if depth else BLUE}
        axes.text(x, depth, text, ha="center", va="center", bbox=box, size=8.5, in_layout=False)
    axes.text(-0.5, 2, name, weight="bold", va="center")
    axes.set(xlim=(-0.5, len(words) - 0.5), ylim=(-0.5, 2.5))
    axes.set_axis_off()
    return [text for text, _, _ in nodes]
