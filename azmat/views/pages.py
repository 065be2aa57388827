"""Results as pages that work offline: a matrix's heat map, and scored or marked rows."""

import base64
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import pdist, squareform

from azmat.errors import printable
from azmat.markup import VIEWS, inline_script, render
from azmat.tables.columns import protect
from azmat.tables.reader import PairFile
from azmat.tasks.score import Compared
from azmat.text import normalise
from azmat.views.wording import HEADINGS, Piece, cells, one_line, pieces

if TYPE_CHECKING:
    from azmat.tasks.mark.marking import Row

MAX_SIDE = 2000
# Turning each branch of the clustering to suit its neighbours takes cubic time.
MOST_TURNED = 800
# A score is stored in two bytes, of which the highest value means that there is none.
_NONE = 0xFFFF


class Entry(NamedTuple):
    label: str  # the user's id, or the row's number
    text: str
    note: str


def heat_map(
    title: str, model: str, scores: np.ndarray, rows: Sequence[Entry], columns: Sequence[Entry]
) -> str:
    known = np.isfinite(scores)
    low, high = (float(f(scores[known])) if known.any() else 0.0 for f in (np.min, np.max))
    shares = np.where(known, (scores - low) / ((high - low) or 1), 0)
    levels = np.where(known, np.rint(shares * (_NONE - 1)), _NONE).astype("<u2")
    is_square, sides = rows == columns, (rows, columns)
    data = {
        "low": low,
        "high": high,
        "levels": base64.b64encode(levels.tobytes()).decode(),
        "entries": [[list(map(printable, map(normalise, at))) for at in side] for side in sides],
        "orders": similarity_order(shares, is_square),
    }
    script, shown = inline_script(VIEWS / "heat_map.js"), {"data": data, "is_square": is_square}
    return render(VIEWS / "heat_map.html", title=title, model=model, **shown, **script)


def similarity_order(scores: np.ndarray, is_square: bool) -> tuple[list[int], list[int]]:
    """The rows by average linkage. Another list's columns each follow their best row."""
    rows = np.arange(len(scores))
    if len(rows) > 2:
        mutual = (scores + scores.T) / 2 if is_square else None
        apart = pdist(scores) if mutual is None else squareform(scores.max() - mutual, checks=False)
        rows = leaves_list(linkage(apart, "average", optimal_ordering=len(rows) <= MOST_TURNED))
    columns = rows if is_square else np.lexsort((-scores.max(0), scores[rows].argmax(0)))
    return rows.tolist(), columns.tolist()


def scores_page(table: PairFile, rows: Iterable[Compared], model: str, is_list: bool) -> str:
    own = [at for at in range(len(table.header)) if at not in table.layout.texts]
    return _rows_page(table, own, model)(
        VIEWS / "rows.html",
        rows=[_scored(row, own) for row in rows],
        figures=["Score", "A covered", "B covered"],
        searched="dd:last-child" if is_list else "dd",  # A reference would match in every row.
        headings=HEADINGS,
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
    shown = ([cells[at] for at in own] for cells in records)
    saved = [list(map(protect, row)) for row in (table.header, *records)]
    return _rows_page(table, own, model)(
        VIEWS / "marks.html",
        rows=list(map(_marked, shown, rows)),
        figures=["Confidence"] if labels else ["Confidence", "Credited"],
        searched=".response",
        labels=labels,
        parts=parts,
        summary=summary,
        table={"marks": marks, "rows": saved},
        protect=protect,
    )


def _rows_page(table: PairFile, own: Sequence[int], model: str) -> Callable[..., str]:
    shared: Any = {"title": Path(table.name).name, "header": [table.header[at] for at in own]}
    return partial(render, model=model, **shared | inline_script(VIEWS / "rows.js"))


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
    stretches = []
    for start, end in pairwise(cuts):
        inside = [n for n, part in enumerate(parts) if part.passage[0] <= start < part.passage[1]]
        stretches.append((one_line(row.text[start:end]), inside))
    credited = sum(not part.status for part in parts) if parts else None
    return vars(row) | {
        "cells": [" ".join(cell.split()) for cell in own],
        "stretches": stretches,
        "figures": [row.confidence, credited],
        "has": ["review"] * row.review,
    }
