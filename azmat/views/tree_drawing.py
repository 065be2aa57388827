"""Two trees that face each other, with their aligned words joined, as SVG."""

from dataclasses import dataclass

from markupsafe import Markup

from azmat.markup import printable
from azmat.trees.tree import Tree
from azmat.views.wording import shorten

Links = list[tuple[int, int, float]]
Point = tuple[float, float]

# Pixels. Widths of letters are estimates, since the font is the reader's.
_LETTER, _SMALL_LETTER = 7.6, 6.2
_LEVEL, _BETWEEN, _ROW = 30, 90, 15
_LONGEST_LABEL = 24
_OWN_STYLE = (
    ".azmat{background:white;font:11px sans-serif} .azmat .branch{fill:none;stroke:#8a919b} "
    ".azmat .word{font-size:13px;font-weight:bold}"
)


@dataclass(frozen=True)
class Side:
    words: tuple[str, ...]
    tree: Tree
    # The number that an aligned phrase has in the page's list of them.
    marks: dict[int, int]

    def label(self, node: int, longest: int = _LONGEST_LABEL) -> str:
        text = self.words[node] if node < self.tree.n_leaves else self.tree.categories[node]
        return shorten(printable(text), longest)


def upright(a: Side, b: Side, links: Links, widest: int) -> Markup | None:
    """The first tree above its words and the second below, if that fits in ``widest``."""
    (xs_a, width_a), (xs_b, width_b) = _columns(a), _columns(b)
    width = max(width_a, width_b)
    if width > widest:
        return None
    top = int(a.tree.depths[-1]) * _LEVEL + 34
    bottom = top + _BETWEEN
    xs_a = [x + (width - width_a) / 2 for x in xs_a]
    xs_b = [x + (width - width_b) / 2 for x in xs_b]
    parts = [
        _link((xs_a[i], top + 11), (xs_b[j], bottom - 12), similarity, across=False)
        for i, j, similarity in links
    ]
    for side, xs, base, away in ((a, xs_a, top, -1), (b, xs_b, bottom, 1)):
        parts += _standing(side, xs, base, away)
    return _svg(width, bottom + int(b.tree.depths[-1]) * _LEVEL + 34, parts)


def single_tree(words: tuple[str, ...], tree: Tree) -> Markup:
    """A picture with styles of its own, as a notebook needs."""
    side, base = Side(words, tree, {}), int(tree.depths[-1]) * _LEVEL + 34
    xs, width = _columns(side)
    return Markup(
        '<svg xmlns="http://www.w3.org/2000/svg" class="azmat" width="{0:.0f}" height="{1}" '
        'viewBox="0 0 {0:.0f} {1}"><style>{2}</style>{3}</svg>'
    ).format(width, base + 16, _OWN_STYLE, Markup("\n").join(_standing(side, xs, base, -1)))


def _standing(side: Side, xs: list[float], base: int, away: int) -> list[Markup]:
    tree, parts = side.tree, []
    ys = [base + away * (17 + _LEVEL * int(depth)) for depth in tree.depths]
    for node, (left, right) in enumerate(tree.children, tree.n_leaves):
        y = ys[node] - away * 8
        for child in (left, right):
            parts.append(_branch(f"M{xs[node]:.0f} {y}H{xs[child]:.0f}V{ys[child] + away * 7}"))
        parts.append(_phrase(side, node, (xs[node], ys[node]), "middle", _LONGEST_LABEL))
    for leaf in range(tree.n_leaves):
        category = shorten(printable(tree.categories[leaf]), _LONGEST_LABEL)
        parts.append(_text((xs[leaf], ys[leaf]), "category", "middle", category))
        parts.append(_text((xs[leaf], base), "word", "middle", side.label(leaf)))
    return parts


def _columns(side: Side) -> tuple[list[float], float]:
    """Each node's x, a phrase midway between its children, and the width of the whole."""
    xs, edge = [], 16.0
    for leaf in range(side.tree.n_leaves):
        category = min(len(side.tree.categories[leaf]), _LONGEST_LABEL)
        width = max(len(side.label(leaf)) * _LETTER, category * _SMALL_LETTER, 26) + 14
        xs.append(edge + width / 2)
        edge += width
    for left, right in side.tree.children:
        xs.append((xs[left] + xs[right]) / 2)
    return xs, edge + 16


def sideways(a: Side, b: Side, links: Links, width: int) -> Markup:
    """Words run down the page, so that any length fits any width.

    Each phrase has the row between its two children to itself, so no labels collide.
    """
    half, word_width = width * 0.43, min(width * 0.23, 130)
    parts = [
        _link((half + 4, _row(2 * i)), (width - half - 4, _row(2 * j)), similarity, across=True)
        for i, j, similarity in links
    ]
    for side, outer, inward in ((a, 2, 1), (b, width - 2, -1)):
        tree = side.tree
        anchor, far_anchor = ("start", "end")[::inward]
        step = min((half - word_width) / max(int(tree.depths[-1]), 1), 26)
        xs = [outer + inward * (half - word_width - step * int(depth)) for depth in tree.depths]
        ys = [_row(2 * leaf) for leaf in range(tree.n_leaves)]
        ys += [_row(2 * int(tree.spans[right, 0]) - 1) for _, right in tree.children]
        for node, (left, right) in enumerate(tree.children, tree.n_leaves):
            path = f"M{xs[left]:.1f} {ys[left]}H{xs[node]:.1f}V{ys[right]}H{xs[right]:.1f}"
            room = int((half - abs(xs[node] - outer)) / _SMALL_LETTER) - 2
            parts.append(_branch(path))
            parts.append(_phrase(side, node, (xs[node] + inward * 4, ys[node]), anchor, room))
        for leaf in range(tree.n_leaves):
            word, end = side.label(leaf, int(word_width / 6.6)), outer + inward * (half - 2)
            reach = max(word_width - len(word) * _LETTER - 8, 0)
            parts.append(_branch(f"M{xs[leaf]:.1f} {ys[leaf]}h{inward * reach:.0f}"))
            parts.append(_text((end, ys[leaf]), "word", far_anchor, word))
    return _svg(width, _row(max(len(a.tree), len(b.tree))), parts)


def _row(place: int) -> int:
    return 12 + place * _ROW


def _branch(path: str) -> Markup:
    return Markup('<path class="branch" d="{}"/>').format(path)


def _link(start: Point, end: Point, similarity: float, across: bool) -> Markup:
    (x1, y1), (x2, y2) = start, end
    x, y = (x1 + x2) / 2, (y1 + y2) / 2
    points = [start, *([(x, y1), (x, y2)] if across else [(x1, y), (x2, y)]), end]
    path = "M{} C{} {} {}".format(*(f"{x:.0f},{y:.0f}" for x, y in points))
    strength = min(max(similarity, 0), 1)
    return Markup(
        '<path class="link" d="{}" stroke-width="{:.1f}" opacity="{:.2f}">'
        "<title>{:.2f}</title></path>"
    ).format(path, 0.6 + 2.4 * strength**2, 0.25 + 0.65 * strength, similarity)


def _phrase(side: Side, node: int, at: Point, anchor: str, longest: int) -> Markup:
    content = side.label(node, longest)
    if node in side.marks:
        content = Markup('{} <tspan class="mark">{}</tspan>').format(content, side.marks[node])
    return _text(at, "category", anchor, content)


def _text(at: Point, kind: str, anchor: str, content: str) -> Markup:
    return Markup('<text class="{}" x="{:.0f}" y="{:.0f}" text-anchor="{}">{}</text>').format(
        kind, at[0], at[1] + 4, anchor, content
    )


def _svg(width: float, height: float, parts: list[Markup]) -> Markup:
    return Markup(
        '<svg viewBox="0 0 {0:.0f} {1:.0f}" width="{0:.0f}" role="img" aria-label="The tree of '
        'each sentence, with lines between aligned words, which are also listed below">\n{2}</svg>'
    ).format(width, height, Markup("\n").join(parts))
