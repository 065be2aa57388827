"""An explanation in words that need no background, for the terminal, a page or a spreadsheet."""

from collections.abc import Iterator
from typing import NamedTuple

from azmat.files import package_data
from azmat.tasks.explain.explaining import Chunked, ChunkLink, Contribution, Reasons, Span

ASSETS = ("templates/wording.toml",)
WORDS = package_data(__file__, ASSETS[0])
HEADINGS = WORDS["headings"]
_LEADING = 12
_LEAST_SHOWN = 0.005  # Anything less prints as 0.00.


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


def scale(reasons: Reasons) -> str:
    """What follows a score."""
    if reasons.bounds is None:
        return ""
    low, high = reasons.bounds
    return f" out of {high:g}" if low == 0 else f" on a scale from {low:g} to {high:g}"


def total(reasons: Reasons) -> str:
    """What the points add up to."""
    is_clipped = reasons.score != reasons.raw_score
    return f"Score, before it is clipped to {reasons.score:g}" if is_clipped else "Score"


def terms(reasons: Reasons) -> list[Contribution]:
    return [Contribution(WORDS["terms"].get(name, name), value) for name, value in reasons.terms]


def leading(parts: list[Contribution]) -> list[Contribution]:
    """The largest and then the rest as one, so that they still add up."""
    shown = min(_LEADING, sum(abs(part.value) >= _LEAST_SHOWN for part in parts))
    if len(rest := parts[shown:]) < 2:
        return parts
    together = sum(part.value for part in rest)
    return [*parts[:shown], Contribution(f"{len(rest)} smaller parts together", together)]


def signed(points: float) -> str:
    return f"{points:+.2f}" if abs(points) >= _LEAST_SHOWN else "0"


def lines(chunked: Chunked) -> list[Line]:
    """One for each link, by heading. A lone "and" is left out unless it has points."""
    numbers = _numbers(chunked)
    links = (link for link in chunked.links if _matters(link) or abs(link.points) >= _LEAST_SHOWN)
    found = (
        Line(x.heading, numbers.get(x, 0), *chunked.texts(x), _remark(x), x.points) for x in links
    )
    return sorted(found, key=lambda line: list(HEADINGS).index(line.heading))


def pieces(chunked: Chunked) -> tuple[list[Piece], list[Piece]]:
    """Each text in full, cut where its chunks begin and end."""
    numbers = _numbers(chunked)

    def cut(text: str, spans: dict[Span, ChunkLink]) -> Iterator[Piece]:
        done = 0
        for (start, end), link in sorted(spans.items()):
            yield Piece(one_line(text[done:start]))
            yield Piece(one_line(text[start:end]), link.heading, numbers.get(link, 0))
            done = end
        yield Piece(one_line(text[done:]))

    a = cut(chunked.a, {link.a: link for link in chunked.links if link.a})
    b = cut(chunked.b, {link.b: link for link in chunked.links if link.b})
    return [piece for piece in a if piece.text], [piece for piece in b if piece.text]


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
    return WORDS["remarks"].get(link.conflict or link.relation, "")


def _numbers(chunked: Chunked) -> dict[ChunkLink, int]:
    differing = (link for link in chunked.links if link.a and link.b and link.heading != "same")
    return {link: number for number, link in enumerate(differing, 1)}


def one_line(text: str) -> str:
    return text.translate(dict.fromkeys(b"\t\n\r", " "))
