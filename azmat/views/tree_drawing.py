"""Lay out two trees that face each other, with their aligned words joined, as SVG."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from azmat.markup import render
from azmat.trees.tree import Tree
from azmat.views.wording import fit

ASSETS = ("templates/trees.svg",)
Links = list[tuple[int, int, float]]

# Pixels. Widths of letters are estimates, since the font is the reader's.
_LETTER, _SMALL_LETTER = 7.6, 6.2
_LEVEL, _BETWEEN, _ROW = 30, 90, 15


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
        template = Path(__file__).parent / ASSETS[0]
        return Markup(render(template, width=width, height=height, alone=alone, **vars(self)))

    def stand(self, side: Side, xs: Sequence[float], base: int, away: int) -> None:
        """A tree above its words, or below them if ``away`` is 1."""
        tree = side.tree
        ys = [base + away * (17 + _LEVEL * int(depth)) for depth in tree.depths]
        for node, children in enumerate(tree.children, tree.n_leaves):
            start = f"M{xs[node]:.0f} {ys[node] - away * 8}"
            self.branches += [f"{start}H{xs[at]:.0f}V{ys[at] + away * 7}" for at in children]
        for node, category in enumerate(map(fit, tree.categories)):
            self.labels.append(
                Label("category", category, xs[node], ys[node], mark=side.marks.get(node))
            )
        self.labels += [
            Label("word", fit(word), xs[at], base) for at, word in enumerate(side.words)
        ]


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
    """Words run down the page, so that any length fits any width.

    Each phrase has the row between its two children to itself, so no labels collide.
    """
    half, word_width, drawing = round(width * 0.43), min(width * 0.23, 130), Drawing()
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
            drawing.branches.append(
                f"M{xs[left]:.1f} {ys[left]}H{x:.1f}V{ys[right]}H{xs[right]:.1f}"
            )
            drawing.labels.append(
                Label("category", text, x + inward * 4, y, anchor, marks.get(node))
            )
        for word, x, y in zip(words, xs, ys, strict=False):
            text = fit(word, int(word_width / 6.6))
            reach = max(word_width - len(text) * _LETTER - 8, 0)
            drawing.branches.append(f"M{x:.1f} {y}h{inward * reach:.0f}")
            drawing.labels.append(Label("word", text, outer + inward * (half - 2), y, far_anchor))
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
