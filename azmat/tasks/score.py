"""Score each row's text against its references: one, as in a file of pairs, or several."""

from collections.abc import Generator, Sequence
from contextlib import closing
from itertools import islice, tee
from math import inf
from typing import NamedTuple

from azmat.model import Model
from azmat.runtime.engine import score_batch
from azmat.runtime.inputs import given_pairs, text_pairs
from azmat.runtime.workers import Count
from azmat.tables.reader import PairFile, Row
from azmat.tables.records import Cell, Typed
from azmat.tasks.explain.explaining import Chunked, explain_batch
from azmat.text import TextPair
from azmat.views.wording import cells


class Compared(NamedTuple):
    """A row's result, for the reference with the highest score, or the first of several such."""

    cells: Sequence[str]  # the user's own
    texts: TextPair
    number: int  # of the reference, from 1
    score: float | None
    note: str
    chunked: Chunked | None = None


def score_rows(
    model: Model, table: PairFile, shared: list[str], explain: bool, workers: Count, unclipped: bool
) -> Generator[Compared, None, None]:
    """In order, and in flat memory. A row's own references come before the ``shared`` ones."""

    def pairs_of(row: Row) -> list[TextPair]:
        *own, text = table.given(row)
        return [(reference, text) for reference in (*own, *shared)]

    rows, ahead = tee(table)
    # A row that the reader could not use still takes its place in the stream.
    pairs = ((a, "" if row.problem else b) for row in ahead for a, b in pairs_of(row))
    given, job = (given_pairs, explain_batch) if explain else (text_pairs, score_batch)
    with closing(model._stream(given(pairs), workers, job, unclipped)) as stream:
        for row in rows:
            texts = pairs_of(row)
            results = list(islice(stream, len(texts)))
            scores = [-inf if score is None else score for score, *_ in results]
            best = scores.index(max(scores))
            score, notes, *chunked = results[best]
            note = row.problem or "; ".join(notes)
            yield Compared(row.cells, texts[best], best + 1, score, note, *chunked)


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
