"""A scored or marked file: the added columns, or a page that sorts and filters offline."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from azmat.markup import inline_script, render
from azmat.tables.cells import protect
from azmat.tables.reader import PairFile
from azmat.tables.records import Cell, Typed
from azmat.tasks.mark.references import Compared
from azmat.views.wording import HEADINGS, Piece, cells, pieces

if TYPE_CHECKING:
    from azmat.tasks.mark.marking import Row

ASSETS = ("templates",)
_TEMPLATES = Path(__file__).parent / "templates"
_EXPLAINED = ("only_a", "only_b", "changed", "conflicts", "a_covered", "b_covered")


def score_header(explain: bool, with_chunks: bool, several_references: bool) -> list[str]:
    """``with_chunks`` is for a format that holds lists."""
    names = ["score", "note", *("reference", "reference_number") * several_references]
    names += [*_EXPLAINED, *["chunks"] * with_chunks] * explain
    return [f"azmat_{name}" for name in names]


def score_cells(row: Compared, header: Sequence[str]) -> list[Cell]:
    found: dict[str, Cell] = {"note": row.note}
    if row.score is not None:
        found["score"] = float(f"{row.score:.7g}")
        found |= {"reference": row.texts[0], "reference_number": row.number}
    if chunked := row.chunked:
        found |= cells(chunked)
        found["a_covered"] = round(chunked.a_covered, 3)
        found["b_covered"] = round(chunked.b_covered, 3)
        if "azmat_chunks" in header:
            found["chunks"] = Typed.of("", [link.to_dict() for link in chunked.links])
    return [found.get(name.removeprefix("azmat_")) for name in header]


def scores_page(table: PairFile, rows: Iterable[Compared], model: str, is_list: bool) -> str:
    own = [at for at in range(len(table.header)) if at not in table.layout.texts]
    return render(
        _TEMPLATES / "rows.html",
        title=Path(table.name).name,
        model=model,
        header=[table.header[at] for at in own],
        rows=[_scored(row, own) for row in rows],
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


def _scored(row: Compared, own: Sequence[int]) -> dict[str, Any]:
    score, chunked = row.score, row.chunked
    texts = [[Piece(" ".join(text.split()))] for text in row.texts]
    return {
        "cells": [" ".join(row.cells[at].split()) for at in own],
        "pieces": pieces(chunked) if chunked else texts,
        "figures": (score, chunked.a_covered, chunked.b_covered) if chunked else [None] * 3,
        "note": row.note,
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
