"""An explanation as plain text or JSON."""

import json
import textwrap
from collections.abc import Sequence

from azmat.markup import printable
from azmat.tasks.explain.explanation import Explanation, Link
from azmat.trees.tree import Tree
from azmat.views import wording
from azmat.views.summary import TREE_NAMES, leading_contributions, shorten, signed
from azmat.views.wording import HEADINGS, START

_BAR = 16
_MARKS = {"conflicts": "[!{}!]", "only_a": "[-{}-]", "only_b": "[+{}+]", "changed": "[~{}~]"}
_MOST_CHUNKS = 30
_MOST_LINKS = 20
_MOST_DRAWN_WORDS = 25


def to_text(explanation: Explanation, width: int = 80) -> str:
    it, width = explanation, max(width, 60)
    parts = [
        [f"Score {it.score:.2f}, by the model {printable(it.model)}"],
        _marked(it, width),
        [f"B says {it.a_covered:.0%} of A, and A says {it.b_covered:.0%} of B."],
        [line for note in it.notes for line in _wrap("Note: ", note, width)],
        _points(it, width),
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


def _marked(it: Explanation, width: int) -> list[str]:
    """Brackets, not colours, so that it reads the same in a file or through a pipe."""
    a, b = (
        "".join(_MARKS.get(piece.heading, "{}").format(piece.text) for piece in side).strip()
        for side in wording.pieces(it.chunked)
    )
    used = {link.heading for link in it.chunks}
    key = [mark.format(HEADINGS[name]) for name, mark in _MARKS.items() if name in used]
    return [
        *_wrap("A  ", a, width),
        *_wrap("B  ", b, width),
        *_wrap("   Key: ", "  ".join(key), width),
    ]


def _points(it: Explanation, width: int) -> list[str]:
    found = wording.lines(it.chunked)
    rows = [(f"{it.intercept:z.2f}", START)]
    room = (width - 20) // 2
    for line in found[:_MOST_CHUNKS]:
        texts = dict.fromkeys(shorten(printable(text), room) for text in (line.a, line.b) if text)
        remark = f" ({line.remark})" if line.remark else ""
        rows.append(
            (_points_text(line.points), f"{HEADINGS[line.heading]}: {' → '.join(texts)}{remark}")
        )
    if rest := found[_MOST_CHUNKS:]:
        total = sum(line.points for line in rest)
        rows.append((_points_text(total), f"{len(rest)} more, which --json and -o PAGE.html list"))
    rows.append((_points_text(it.other_points), "The sentences as a whole"))
    clipped = f", before it is clipped to {it.score:g}" if it.score != it.raw_score else ""
    rows.append((f"= {it.raw_score:z.2f}", f"Score{clipped}"))
    return ["Points", *(it for value, text in rows for it in _wrap(f"{value:>8}  ", text, width))]


def _points_text(value: float) -> str:
    return f"{value:+.2f}" if abs(value) >= 0.005 else "0"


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
