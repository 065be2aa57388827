"""Linked chunks in words that need no background, for the terminal, a page or a spreadsheet."""

from collections.abc import Iterator
from typing import NamedTuple

from azmat.tasks.explain.chunks.links import Chunked, ChunkLink

START = "The model starts from"
HEADINGS = {
    "conflicts": "In conflict",
    "only_a": "Only in A",
    "only_b": "Only in B",
    "changed": "Changed",
    "same": "The same",
}
_RELATIONS = {
    "similar": "similar",
    "related": "related",
    "a-more-specific": "A says more",
    "b-more-specific": "B says more",
}
_CONFLICTS = {
    "negation": "one denies it",
    "opposites": "opposites",
    "numbers": "different numbers",
    "role": "plays another part",
}


class Piece(NamedTuple):
    """A stretch of a text. Those between chunks have no heading."""

    text: str
    heading: str = ""
    number: int = 0  # the same for two linked chunks that differ; otherwise 0


class Line(NamedTuple):
    heading: str
    number: int
    a: str
    b: str
    remark: str
    points: float


def lines(chunked: Chunked) -> list[Line]:
    """One for each link, by heading. A lone "and" is left out unless it has points."""
    numbers = _numbers(chunked)
    found = [
        Line(link.heading, numbers.get(link, 0), *chunked.texts(link), _remark(link), link.points)
        for link in chunked.links
        if _matters(link) or abs(link.points) >= 0.005
    ]
    return sorted(found, key=lambda line: list(HEADINGS).index(line.heading))


def pieces(chunked: Chunked) -> tuple[list[Piece], list[Piece]]:
    """Each text in full, cut where its chunks begin and end."""
    numbers = _numbers(chunked)

    def cut(text: str, spans: dict[tuple[int, int], ChunkLink]) -> Iterator[Piece]:
        done = 0
        for (start, end), link in sorted(spans.items()):
            yield Piece(_one_line(text[done:start]))
            yield Piece(_one_line(text[start:end]), link.heading, numbers.get(link, 0))
            done = end
        yield Piece(_one_line(text[done:]))

    a = cut(chunked.a, {link.a: link for link in chunked.links if link.a})
    b = cut(chunked.b, {link.b: link for link in chunked.links if link.b})
    return [it for it in a if it.text], [it for it in b if it.text]


def cells(chunked: Chunked) -> dict[str, str]:
    """The text of the columns only_a, only_b, changed and conflicts."""
    entries: dict[str, list[str]] = {"only_a": [], "only_b": [], "changed": [], "conflicts": []}
    for link in chunked.links:
        if (heading := link.heading) in entries and _matters(link):
            entry = " → ".join(dict.fromkeys(filter(None, chunked.texts(link))))
            entries[heading].append(f"{entry} ({_remark(link)})" if link.conflict else entry)
    return {heading: "; ".join(found) for heading, found in entries.items()}


def _matters(link: ChunkLink) -> bool:
    return bool(link.conflict) or not link.is_minor


def _remark(link: ChunkLink) -> str:
    if link.heading == "same" and abs(link.points) >= 0.005:
        return "worded otherwise"
    return _CONFLICTS.get(link.conflict) or _RELATIONS.get(link.relation, "")


def _numbers(chunked: Chunked) -> dict[ChunkLink, int]:
    differing = (link for link in chunked.links if link.a and link.b and link.heading != "same")
    return {link: number for number, link in enumerate(differing, 1)}


def _one_line(text: str) -> str:
    return text.translate(dict.fromkeys(b"\t\n\r", " "))
