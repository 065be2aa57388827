"""Every sentence of one list against every sentence of another, or of the same."""

import numpy as np

from azmat.errors import AzmatError
from azmat.runtime.engine import Engine
from azmat.runtime.waiting import announce
from azmat.runtime.workers import open_pool
from azmat.tasks.lists.comparer import RELATED, Comparer, batches_in
from azmat.tasks.lists.sentences import SentenceList

MAX_CELLS = 20_000**2


def empty_matrix(height: int, width: int) -> np.ndarray:
    """Made before any work is done, so that one too large is refused at once."""
    size = f"a matrix of {height:,} by {width:,} takes {4 * height * width / 1e9:,.1f} GB"
    advice = "Split the list, or use `match` for each sentence's best matches."
    if height * width > MAX_CELLS:
        raise AzmatError(f"{size}; the limit is {MAX_CELLS:,} cells. {advice}")
    try:
        return np.full((height, width), np.nan, np.float32)
    except MemoryError:
        raise AzmatError(f"{size}, which is more memory than there is. {advice}") from None


def fill_matrix(
    engine: Engine,
    scores: np.ndarray,
    lists: tuple[SentenceList, SentenceList],
    unclipped: bool,
    workers: int | None,
    progress: bool,
) -> dict[str, str]:
    """Returns, by normalised text, why a sentence's scores may deserve less trust."""
    rows, columns = map(SentenceList.rows_by_text, lists)
    texts, pairs = sorted(rows | columns), len(rows) * len(columns) // (1 + (rows == columns))
    down, across = (np.array([at[0] for at in side.values()]) for side in (rows, columns))
    if progress:
        announce(engine.file, RELATED * pairs)
    with open_pool(engine, workers, batches_in(len(texts), pairs)) as run:
        comparer = Comparer(run, progress)
        for tile in comparer.grid(list(rows), list(columns), unclipped):
            scores[np.ix_(down[tile.rows], across[tile.columns])] = tile.scores
        notes = _notes(comparer, texts if rows and columns else [])
    for side, places in ((scores, rows), (scores.T, columns)):
        for first, *repeats in places.values():
            if repeats:
                side[repeats] = side[first].copy()
    return notes


def _notes(comparer: Comparer, texts: list[str]) -> dict[str, str]:
    """A scorer's notes are on pairs, so each sentence is paired with itself."""
    notes = {}
    for text, found in zip(texts, comparer.notes((text, text) for text in texts), strict=True):
        if own := [note for note in found if "the second sentence" not in note]:
            notes[text] = "; ".join(own).replace("the first sentence", "the sentence")
    return notes
