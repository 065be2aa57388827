"""Score each row's text against its references: one, as in a file of pairs, or several."""

from collections.abc import Generator, Sequence
from contextlib import closing
from itertools import islice, tee
from math import inf
from typing import Any, NamedTuple

from azmat.model import Model
from azmat.tables.reader import PairFile, Row
from azmat.tasks.explain.chunks import Chunked
from azmat.tasks.explain.explaining import Explained
from azmat.text import TextPair


class Compared(NamedTuple):
    """A row's result, for the reference with the highest score, or the first of several such."""

    cells: Sequence[str]  # the user's own
    texts: TextPair
    number: int  # of the reference, from 1
    score: float | None
    note: str
    chunked: Chunked | None


def score_rows(
    model: Model,
    table: PairFile,
    shared: Sequence[str],
    explain: bool,
    workers: int | None,
    unclipped: bool,
) -> Generator[Compared, None, None]:
    """In order, and in flat memory. A row's own references come before the ``shared`` ones."""

    def pairs_of(row: Row) -> list[TextPair]:
        *own, text = table.given(row)
        return [(reference, text) for reference in (*own, *shared)]

    rows, ahead = tee(table)
    # A row that the reader could not use still takes its place in the stream.
    pairs = ((a, "" if row.problem else b) for row in ahead for a, b in pairs_of(row))
    score_all: Any = model._explain_all if explain else model.stream
    with closing(score_all(pairs, workers=workers, unclipped=unclipped)) as stream:
        for row in rows:
            texts = pairs_of(row)
            results = [Explained(*result) for result in islice(stream, len(texts))]
            scores = [-inf if result.score is None else result.score for result in results]
            best = scores.index(max(scores))
            score, notes, chunked = results[best]
            note = row.problem or "; ".join(notes)
            yield Compared(row.cells, texts[best], best + 1, score, note, chunked)
