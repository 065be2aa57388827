"""A scored file as one HTML page that sorts and filters, and needs no network."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from azmat.markup import inline_script, render
from azmat.tasks.mark.references import Marked
from azmat.views.wording import HEADINGS, Piece, cells, pieces

ASSETS = ("templates",)
_TEMPLATES = Path(__file__).parent / "templates"


class _Row(NamedTuple):
    cells: Sequence[str]
    pieces: tuple[list[Piece], list[Piece]]
    figures: Sequence[float | None]
    note: str
    has: list[str]  # the filters that it passes


def rows_page(
    title: str,
    model: str,
    header: Sequence[str],
    rows: Sequence[tuple[Sequence[str], Marked]],
    ideas: Sequence[str] = (),
) -> str:
    """``header`` and each row's cells are the user's columns, other than the sentences."""
    of_ideas = ["Total", *(f"Idea {number}" for number, _ in enumerate(ideas, 1))]
    return render(
        _TEMPLATES / "rows.html",
        title=title,
        model=model,
        header=header,
        rows=[_row(own, marked, bool(ideas)) for own, marked in rows],
        ideas=ideas,
        figures=of_ideas if ideas else ["Score", "A covered", "B covered"],
        headings=HEADINGS,
        **inline_script(_TEMPLATES / "rows.js"),
    )


def _row(own: Sequence[str], marked: Marked, of_ideas: bool) -> _Row:
    own = [" ".join(cell.split()) for cell in own]
    a, b = ([Piece(" ".join(text.split()))] for text in marked.texts)
    has, chunked = ["note"] * bool(marked.note), marked.best.chunked
    if of_ideas:
        return _Row(own, (a, b), [marked.total, *marked.coverages], marked.note, has)
    if chunked is None:
        return _Row(own, (a, b), [None] * 3, marked.note, has)
    has += [heading for heading, text in cells(chunked).items() if text]
    figures = marked.best.score, chunked.a_covered, chunked.b_covered
    return _Row(own, pieces(chunked), figures, marked.note, has)
