"""A scored or marked file as one HTML page that sorts and filters, and needs no network."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from azmat.markup import inline_script, render
from azmat.tables.cells import protect
from azmat.tables.reader import PairFile
from azmat.tasks.mark.references import Compared
from azmat.views.wording import HEADINGS, Piece, cells, pieces

if TYPE_CHECKING:
    from azmat.tasks.mark.marking import Row

ASSETS = ("templates",)
_TEMPLATES = Path(__file__).parent / "templates"


def rows_page(
    title: str,
    model: str,
    header: Sequence[str],
    rows: Sequence[tuple[Sequence[str], Compared]],
    is_list: bool,
) -> str:
    """``header`` and each row's cells are the user's columns, other than the sentences."""
    return render(
        _TEMPLATES / "rows.html",
        title=title,
        model=model,
        header=header,
        rows=[_scored(own, compared) for own, compared in rows],
        figures=["Score", "A covered", "B covered"],
        searched="dd:last-child" if is_list else "dd",  # A reference would match in every row.
        headings=HEADINGS,
        **inline_script(_TEMPLATES / "rows.js"),
    )


def marks_page(
    table: PairFile,
    records: Sequence[Sequence[str]],
    marks: int | None,
    rows: Sequence["Row"],
    labels: Sequence[str],
    model: str,
    summary: Sequence[str],
) -> str:
    """``marks`` is the column of the user's marks, if there is one. Ideas have no ``labels``."""
    hidden = table.layout.texts[-1], marks
    own = [at for at, name in enumerate(table.header) if at not in hidden and name[:6] != "azmat_"]
    # For each question's parts, in order: a number, by which to ask who lacks one.
    parts: dict[tuple[str, str], int] = {}
    for row in sorted(rows, key=lambda row: row.question.name):
        for part in row.evidence.parts:
            parts.setdefault((row.question.name, part.text), len(parts))
    return render(
        _TEMPLATES / "marks.html",
        title=Path(table.name).name,
        model=model,
        header=[table.header[at] for at in own],
        rows=[
            _marked([cells[at] for at in own], row)
            for cells, row in zip(records, rows, strict=True)
        ],
        figures=["Confidence"] if labels else ["Confidence", "Credited"],
        searched=".response",
        labels=labels,
        parts=parts,
        summary=summary,
        table={
            "marks": marks,
            "rows": [list(map(protect, row)) for row in (table.header, *records)],
        },
        protect=protect,
        **inline_script(_TEMPLATES / "rows.js"),
    )


def _scored(own: Sequence[str], compared: Compared) -> dict[str, Any]:
    score, _, chunked = compared.best
    texts = [[Piece(" ".join(text.split()))] for text in compared.texts]
    return {
        "cells": [" ".join(cell.split()) for cell in own],
        "pieces": pieces(chunked) if chunked else texts,
        "figures": (score, chunked.a_covered, chunked.b_covered) if chunked else [None] * 3,
        "note": compared.note,
        "has": [heading for heading, text in cells(chunked).items() if text] if chunked else [],
    }


def _marked(own: Sequence[str], row: "Row") -> dict[str, Any]:
    """The response is cut wherever a passage begins or ends, since passages overlap."""
    parts = row.evidence.parts
    cuts = sorted({0, len(row.text), *(end for part in parts for end in part.passage)})
    stretches = [
        (
            row.text[start:end].translate(dict.fromkeys(b"\t\n\r", " ")),
            [n for n, part in enumerate(parts) if part.passage[0] <= start < part.passage[1]],
        )
        for start, end in pairwise(cuts)
    ]
    credited = sum(not part.status for part in parts) if parts else None
    return vars(row) | {
        "cells": [" ".join(cell.split()) for cell in own],
        "stretches": stretches,
        "figures": [row.confidence, credited],
        "has": ["review"] * row.review,
    }
