"""An explanation as plain text or JSON."""

import json
import textwrap
from collections.abc import Sequence

from azmat.errors import printable
from azmat.tasks.explain.explanation import Link, Reasons
from azmat.trees.tree import Tree
from azmat.views import wording
from azmat.views.wording import HEADINGS, START, TREE_NAMES, shorten, signed

_BAR = 16
_MARKS = {"conflicts": "[!{}!]", "only_a": "[-{}-]", "only_b": "[+{}+]", "changed": "[~{}~]"}
_MOST_CHUNKS = 30
_MOST_LINKS = 20
_MOST_DRAWN_WORDS = 25


def to_text(why: Reasons, width: int = 80) -> str:
    width = max(width, 60)
    parts = [
        [f"Score {why.score:.2f}{wording.scale(why)}, by the model {printable(why.model)}"],
        _marked(why, width),
        [f"B says {why.a_covered:.0%} of A, and A says {why.b_covered:.0%} of B."],
        [line for note in why.notes for line in _wrap("Note: ", note, width)],
        _points(why, width),
        _terms(why, width),
    ]
    if comparison := why.comparison:
        links, name = why.alignment, TREE_NAMES[comparison.tree_kind]
        for kind in ("word", "phrase"):
            parts.append(_links(f"{kind}s", [link for link in links if link.kind == kind], width))
        for side, sentence, tree in zip("AB", comparison.sentences, comparison.trees, strict=True):
            parts.append(_tree(f"{name} tree of {side}", sentence.words, tree))
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def to_json(why: Reasons) -> str:
    # ASCII only: JSON would otherwise pass some control characters to the terminal.
    return json.dumps(why.to_dict(), indent=2, allow_nan=False)


def _wrap(lead: str, text: str, width: int) -> list[str]:
    indent = " " * len(lead)
    return textwrap.wrap(printable(text), width, initial_indent=lead, subsequent_indent=indent)


def _marked(why: Reasons, width: int) -> list[str]:
    """Brackets, not colours, so that it reads the same in a file or through a pipe."""
    a, b = (
        "".join(_MARKS.get(piece.heading, "{}").format(piece.text) for piece in side).strip()
        for side in wording.pieces(why.chunked)
    )
    used = {link.heading for link in why.chunks}
    key = [mark.format(HEADINGS[name]) for name, mark in _MARKS.items() if name in used]
    return [
        *_wrap("A  ", a, width),
        *_wrap("B  ", b, width),
        *_wrap("   Key: ", "  ".join(key), width),
    ]


def _points(why: Reasons, width: int) -> list[str]:
    found = wording.lines(why.chunked)
    rows = [(f"{why.intercept:z.2f}", START)]
    room = (width - 20) // 2
    for line in found[:_MOST_CHUNKS]:
        texts = dict.fromkeys(shorten(printable(text), room) for text in (line.a, line.b) if text)
        remark = f" ({line.remark})" if line.remark else ""
        rows.append((signed(line.points), f"{HEADINGS[line.heading]}: {' → '.join(texts)}{remark}"))
    if rest := found[_MOST_CHUNKS:]:
        total = sum(line.points for line in rest)
        rows.append((signed(total), f"{len(rest)} more, which --json and -o PAGE.html list"))
    rows.append((signed(why.other_points), wording.REST))
    clipped = f", before it is clipped to {why.score:g}" if why.score != why.raw_score else ""
    rows.append((f"= {why.raw_score:z.2f}", f"Score{clipped}"))
    return ["Points", *(row for value, text in rows for row in _wrap(f"{value:>8}  ", text, width))]


def _terms(why: Reasons, width: int) -> list[str]:
    parts = wording.leading(wording.terms(why))
    largest = max((abs(part.value) for part in parts), default=0) or 1
    names = [shorten(printable(part.name), width - _BAR - 14) for part in parts]
    room, lines = max(map(len, names), default=0), ["The same points, by the model's terms"]
    for name, part in zip(names, parts, strict=True):
        bar = ("+" if part.value > 0 else "-") * round(_BAR * abs(part.value) / largest)
        lines.append(f"  {name:<{room}} {signed(part.value):>7}  {bar}".rstrip())
    return lines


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
