"""An explanation as a page that needs no network and no scripts, with its two trees drawn."""

import base64
import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from azmat.markup import VIEWS, fit, render
from azmat.systems.account import Comparison
from azmat.tasks.explain.explaining import Reasons
from azmat.trees.tree import Tree
from azmat.views import wording

Links = list[tuple[int, int, float]]

# Pixels. Widths of letters are estimates, since the font is the reader's.
_LETTER, _SMALL_LETTER = 7.6, 6.2
_LEVEL, _BETWEEN, _ROW = 30, 90, 15

_PAGE_PIXELS, _PHONE_PIXELS = 760, 360
# Upright trees may be shrunk to the page by this much before their labels get too small.
_MOST_SHRINKING = 1.3
# Above this many nodes a side, cells are too small for labels and the heat map is a picture.
_MOST_LABELLED_NODES = 99
_BLUE, _ORANGE = np.array([11, 98, 160]), np.array([184, 74, 0])


class Side(NamedTuple):
    words: tuple[str, ...]
    tree: Tree
    marks: dict[int, int]  # the number that an aligned phrase has in the page's list of them

    @property
    def height(self) -> int:
        return int(self.tree.depths[-1]) * _LEVEL + 34


class Label(NamedTuple):
    kind: str
    text: str
    x: float
    y: int
    anchor: str = "middle"
    mark: int | None = None


class Drawing:
    def __init__(self) -> None:
        self.branches: list[str] = []
        self.labels: list[Label] = []
        self.links: list[tuple[list[tuple[int, int]], float]] = []  # Bézier points, similarity

    def svg(self, width: float, height: int, alone: bool = False) -> Markup:
        template = VIEWS / "trees.svg"
        return Markup(render(template, width=width, height=height, alone=alone, **vars(self)))

    def stand(self, side: Side, xs: Sequence[float], base: int, away: int) -> None:
        """A tree above its words, or below them if ``away`` is 1."""
        tree = side.tree
        ys = [base + away * (17 + _LEVEL * int(depth)) for depth in tree.depths]
        for node, children in enumerate(tree.children, tree.n_leaves):
            start = f"M{xs[node]:.0f} {ys[node] - away * 8}"
            self.branches += [f"{start}H{xs[at]:.0f}V{ys[at] + away * 7}" for at in children]
        for node, category in enumerate(map(fit, tree.categories)):
            mark = side.marks.get(node)
            self.labels.append(Label("category", category, xs[node], ys[node], mark=mark))
        self.labels += [Label("word", fit(w), xs[at], base) for at, w in enumerate(side.words)]


def single_tree(words: tuple[str, ...], tree: Tree) -> Markup:
    drawing, side = Drawing(), Side(words, tree, {})
    xs, width = _columns(side)
    drawing.stand(side, xs, side.height, -1)
    return drawing.svg(width, side.height + 16, alone=True)


def upright(a: Side, b: Side, links: Links, widest: int) -> Markup | None:
    """The first tree above its words and the second below, if that fits in ``widest``."""
    columns, drawing = [_columns(a), _columns(b)], Drawing()
    if (width := max(own for _, own in columns)) > widest:
        return None
    xs_a, xs_b = ([round(x + (width - own) / 2) for x in xs] for xs, own in columns)
    top, middle, bottom = (a.height + step * _BETWEEN // 2 for step in range(3))
    for i, j, similarity in links:
        points = [(xs_a[i], top + 11), (xs_a[i], middle), (xs_b[j], middle), (xs_b[j], bottom - 12)]
        drawing.links.append((points, similarity))
    drawing.stand(a, xs_a, top, -1)
    drawing.stand(b, xs_b, bottom, 1)
    return drawing.svg(width, bottom + b.height)


def sideways(a: Side, b: Side, links: Links, width: int) -> Markup:
    """Words run down the page, so that any length fits any width."""
    # Each phrase has the row between its two children to itself, so no labels collide.
    half, word_width, drawing = round(width * 0.43), min(width * 0.23, 130), Drawing()
    branches, labels = drawing.branches, drawing.labels
    for i, j, similarity in links:
        y, z, middle = _row(2 * i), _row(2 * j), width // 2
        points = [(half + 4, y), (middle, y), (middle, z), (width - half - 4, z)]
        drawing.links.append((points, similarity))
    for (words, tree, marks), outer, inward in ((a, 2, 1), (b, width - 2, -1)):
        anchor, far_anchor = ("start", "end")[::inward]
        step = min((half - word_width) / max(int(tree.depths[-1]), 1), 26)
        xs = [outer + inward * (half - word_width - step * int(depth)) for depth in tree.depths]
        ys = [_row(2 * leaf) for leaf in range(tree.n_leaves)]
        ys += [_row(2 * int(tree.spans[right, 0]) - 1) for _, right in tree.children]
        for node, (left, right) in enumerate(tree.children, tree.n_leaves):
            x, y = xs[node], ys[node]
            text = fit(tree.categories[node], int((half - abs(x - outer)) / _SMALL_LETTER) - 2)
            branches.append(f"M{xs[left]:.1f} {ys[left]}H{x:.1f}V{ys[right]}H{xs[right]:.1f}")
            labels.append(Label("category", text, x + inward * 4, y, anchor, marks.get(node)))
        for word, x, y in zip(words, xs, ys, strict=False):
            text = fit(word, int(word_width / 6.6))
            reach = max(word_width - len(text) * _LETTER - 8, 0)
            branches.append(f"M{x:.1f} {y}h{inward * reach:.0f}")
            labels.append(Label("word", text, outer + inward * (half - 2), y, far_anchor))
    return drawing.svg(width, _row(max(len(a.tree), len(b.tree))))


def _columns(side: Side) -> tuple[list[float], float]:
    """Each node's x, a phrase midway between its children, and the width of the whole."""
    xs, edge = [], 16.0
    for word, category in zip(side.words, side.tree.categories, strict=False):
        width = max(len(fit(word)) * _LETTER, len(fit(category)) * _SMALL_LETTER, 26) + 14
        xs.append(edge + width / 2)
        edge += width
    for left, right in side.tree.children:
        xs.append((xs[left] + xs[right]) / 2)
    return xs, edge + 16


def _row(place: int) -> int:
    return 12 + place * _ROW


def to_page(why: Reasons) -> str:
    trees = _trees(why, why.comparison) if why.comparison else None
    return render(VIEWS / "explanation.html", why=why, wording=wording, trees=trees)


def _trees(why: Reasons, comparison: Comparison) -> dict[str, object]:
    words = [link for link in why.alignment if link.kind == "word"]
    phrases = [link for link in why.alignment if link.kind == "phrase"]
    (first, second), (tree_a, tree_b) = comparison.sentences, comparison.trees
    a = Side(first.words, tree_a, {link.node_a: n for n, link in enumerate(phrases, 1)})
    b = Side(second.words, tree_b, {link.node_b: n for n, link in enumerate(phrases, 1)})
    links = [(link.node_a, link.node_b, link.similarity) for link in words]
    wide = upright(a, b, links, int(_PAGE_PIXELS * _MOST_SHRINKING))
    values, picture = np.nan_to_num(comparison.similarities).clip(-1, 1), io.BytesIO()
    if max(values.shape) > _MOST_LABELLED_NODES:
        from matplotlib.image import imsave

        imsave(picture, _colours(values), format="png", origin="upper")
    return {
        "wide": wide or sideways(a, b, links, _PAGE_PIXELS),
        "narrow": sideways(a, b, links, _PHONE_PIXELS),
        "words": words,
        "phrases": phrases,
        "similarities": values,
        "colours": _colours(values),
        "aligned": {(i, j) for i, j, _ in comparison.alignment},
        "picture": base64.b64encode(picture.getvalue()).decode(),
    }


def _colours(similarities: np.ndarray) -> np.ndarray:
    """White at 0, blue at 1 and orange at -1, in 20 steps each way so that pictures stay small."""
    strength = np.round(np.abs(similarities) * 20)[..., None] / 20
    full = np.where(similarities[..., None] < 0, _ORANGE, _BLUE)
    return np.round(255 + strength * (full - 255)).astype(np.uint8)
