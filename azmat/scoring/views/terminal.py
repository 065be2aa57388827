"""An explanation as plain text or JSON."""

import json
import textwrap
from collections.abc import Sequence

from azmat.markup import printable
from azmat.scoring.explanation import Explanation, Link
from azmat.scoring.views.summary import TREE_NAMES, leading_contributions, shorten, signed
from azmat.trees.tree import Tree

_BAR = 16
_MOST_LINKS = 20
_MOST_DRAWN_WORDS = 25


def to_text(explanation: Explanation, width: int = 80) -> str:
    it, width = explanation, max(width, 60)
    parts = [
        [f"Score {it.score:.2f}, by the model {printable(it.model)}"],
        [*_wrap("A  ", it.a, width), *_wrap("B  ", it.b, width)],
        [line for note in it.notes for line in _wrap("Note: ", note, width)],
        _contributions(it, width),
        _links("words", [link for link in it.alignment if link.kind == "word"], width),
        _links("phrases", [link for link in it.alignment if link.kind == "phrase"], width),
        _tree(f"{TREE_NAMES[it.tree_kind]} tree of A", it.words_a, it.tree_a),
        _tree(f"{TREE_NAMES[it.tree_kind]} tree of B", it.words_b, it.tree_b),
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def to_json(explanation: Explanation) -> str:
    # ASCII only: JSON would otherwise pass some control characters to the terminal.
    return json.dumps(explanation.to_dict(), indent=2, allow_nan=False)


def _wrap(lead: str, text: str, width: int) -> list[str]:
    indent = " " * len(lead)
    return textwrap.wrap(printable(text), width, initial_indent=lead, subsequent_indent=indent)


def _contributions(it: Explanation, width: int) -> list[str]:
    leading = leading_contributions(it)
    largest = max((abs(part.value) for part in leading), default=0) or 1
    rows = [("intercept", signed(it.intercept), "")]
    for part in leading:
        bar = ("+" if part.value > 0 else "-") * round(_BAR * abs(part.value) / largest)
        rows.append((shorten(printable(part.name), width - _BAR - 14), signed(part.value), bar))
    rows.append(("= unclipped score", f"{it.raw_score:z.3f}", ""))
    names = max(len(name) for name, _, _ in rows)
    lines = (f"  {name:<{names}} {value:>8}  {bar}".rstrip() for name, value, bar in rows)
    return ["Contributions", *lines]


def _links(kind: str, links: Sequence[Link], width: int) -> list[str]:
    if not links:
        return [f"Aligned {kind}: none"]
    room = (width - 14) // 2
    rows = [
        (link.similarity, shorten(printable(link.a), room), shorten(printable(link.b), room))
        for link in links[:_MOST_LINKS]
    ]
    left = max(len(a) for _, a, _ in rows)
    lines = [f"  {similarity:z5.2f}  {a:<{left}}  ~  {b}" for similarity, a, b in rows]
    if len(links) > len(rows):
        lines.append(f"  and {len(links) - len(rows)} more, which --json and -o PAGE.html list")
    return [f"Aligned {kind}, with their similarity", *lines]


def _tree(title: str, words: Sequence[str], tree: Tree) -> list[str]:
    title = title[0].upper() + title[1:]
    if len(words) > _MOST_DRAWN_WORDS:
        return [f"{title}: {len(words)} words; -o PAGE.html draws it"]
    lines = [title]
    pending = [(len(tree) - 1, "  ", "  ")]
    while pending:
        node, lead, below = pending.pop()
        category = printable(tree.categories[node])
        if node < tree.n_leaves:
            lines.append(f"{lead}{category}  {printable(words[node])}")
            continue
        lines.append(lead + category)
        left, right = tree.children[node - tree.n_leaves]
        pending += [(right, below + "└ ", below + "  "), (left, below + "├ ", below + "│ ")]
    return lines
