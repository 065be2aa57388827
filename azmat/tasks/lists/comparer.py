"""Score many pairs of few sentences. Each is prepared once, by whichever worker is free."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import product, tee
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from azmat.batches import batches
from azmat.progress import progress_bar
from azmat.runtime.engine import Engine
from azmat.runtime.workers import Run
from azmat.text import CHUNK_PAIRS, TextPair, chunked

# A tile has this many sentences each way, or fewer if they are longer than USUAL_CHARACTERS.
TILE_SIDE = 64
USUAL_CHARACTERS = 150
PAIRS_PER_BATCH = 5000


class Tile(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    scores: np.ndarray  # rows by columns


class Block(NamedTuple):
    """One task: some sentences, and which of them to pair."""

    texts: list[str]
    prepared: list[bytes]
    first: np.ndarray
    second: np.ndarray


class Comparer:
    """A score is NaN where the model gives no finite one."""

    def __init__(self, run: Run, progress: bool) -> None:
        self._run, self.progress = run, progress
        # Pickled, they take little memory, and this process only passes them on.
        self._prepared: dict[str, bytes] = {}

    def scores(self, pairs: Sequence[TextPair]) -> np.ndarray:
        self._prepare(text for pair in pairs for text in pair)
        blocks = batches(pairs, TILE_SIDE**2 * USUAL_CHARACTERS, lambda it: max(map(_size, it)))
        found = [np.empty(0)]
        with self._bar("Scoring", len(pairs), "pairs") as bar:
            for scores in self._run(_score, map(self._block_of, blocks)):
                found.append(scores)
                bar.update(len(scores))
        return np.concatenate(found)

    def notes(self, pairs: Iterable[TextPair]) -> Iterator[list[str]]:
        """For pairs that have been scored."""
        for notes in self._run(_notes, map(self._block_of, chunked(pairs))):
            yield from notes

    def grid(
        self, rows: Sequence[str], columns: Sequence[str], unclipped: bool = False
    ) -> Iterator[Tile]:
        """Tiles that cover every pair of a row and a column just once."""
        if not (rows and columns):
            return
        self._prepare([*rows, *columns])
        mirror = rows == columns and next(self._run(_is_symmetric, [None]))
        tiles, ahead = tee(
            (down, across, _cells(len(down), len(across), half=mirror and down[0] == across[0]))
            for down, across in _tiling(rows, columns)
            if not mirror or down[0] <= across[0]
        )
        blocks = (
            self._block([*(rows[i] for i in down), *(columns[j] for j in across)], i, len(down) + j)
            for down, across, (i, j) in ahead
        )
        total = len(rows) * (len(rows) + 1) // 2 if mirror else len(rows) * len(columns)
        results = self._run(partial(_score, unclipped=unclipped), blocks)
        with self._bar("Scoring", total, "pairs") as bar:
            for (down, across, (i, j)), found in zip(tiles, results, strict=True):
                scores = np.empty((len(down), len(across)))
                scores[i, j] = found
                if mirror and down[0] == across[0]:
                    scores[j, i] = found
                elif mirror:
                    yield Tile(across, down, scores.T)
                yield Tile(down, across, scores)
                bar.update(len(found))

    def _prepare(self, texts: Iterable[str]) -> None:
        new = sorted({text for text in texts if text not in self._prepared})
        chunks = list(batches(new, CHUNK_PAIRS * USUAL_CHARACTERS, _size))
        with self._bar("Reading", len(new), "sentences") as bar:
            for chunk, prepared in zip(chunks, self._run(_prepare, chunks), strict=True):
                self._prepared.update(zip(chunk, prepared, strict=True))
                bar.update(len(chunk))

    def _block_of(self, pairs: Sequence[TextPair]) -> Block:
        places: dict[str, int] = {}
        sides = np.array([places.setdefault(text, len(places)) for it in pairs for text in it])
        return self._block(list(places), sides[::2], sides[1::2])

    def _block(self, texts: list[str], first: np.ndarray, second: np.ndarray) -> Block:
        return Block(texts, [self._prepared[text] for text in texts], first, second)

    def _bar(self, title: str, total: int, unit: str) -> tqdm:
        bar = progress_bar(None, title, total, self.progress, unit)
        bar.leave = None  # One that stands under another is cleared.
        return bar


def batches_in(sentences: int, pairs: int) -> int:
    """Roughly how many of ``score``'s batches take as long, to choose the number of workers."""
    return sentences // (2 * CHUNK_PAIRS) + pairs // PAIRS_PER_BATCH


def _size(text: str) -> int:
    return max(len(text), USUAL_CHARACTERS)


def _tiling(rows: Sequence[str], columns: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The shorter list is the one gone over again and again, since a cache may hold it."""

    def strips(texts: Sequence[str], others: Sequence[str]) -> Iterator[np.ndarray]:
        side = TILE_SIDE * max(1, min(TILE_SIDE // len(others), 8))
        found = batches(range(len(texts)), side * USUAL_CHARACTERS, lambda at: _size(texts[at]))
        return map(np.array, found)

    down, across = strips(rows, columns), strips(columns, rows)
    if len(rows) >= len(columns):
        return product(down, across)
    return ((second, first) for first, second in product(across, down))


def _cells(height: int, width: int, half: bool) -> tuple[np.ndarray, ...]:
    return np.triu_indices(height) if half else np.divmod(np.arange(height * width), width)


def _prepare(engine: Engine, texts: list[str]) -> list[bytes]:
    return list(map(pickle.dumps, engine.scorer.prepare(texts)))


def _is_symmetric(engine: Engine, _: None) -> bool:
    return engine.scorer.symmetric


def _score(engine: Engine, block: Block, unclipped: bool = False) -> np.ndarray:
    scorer, pairs = engine.scorer, _paired(list(map(engine.restore, block.prepared)), block)
    sizes = [len(pairs)] if scorer.takes_blocks else map(len, chunked(_paired(block.texts, block)))
    score, scores, done = scorer.raw_scores if unclipped else scorer.scores, np.empty(len(pairs)), 0
    for size in sizes:
        scores[done : done + size] = score(pairs[done : done + size])
        done += size
    return np.where(np.isfinite(scores), scores, np.nan)


def _notes(engine: Engine, block: Block) -> list[list[str]]:
    pairs = _paired(list(map(engine.restore, block.prepared)), block)
    return [engine.scorer.notes(*pair) for pair in pairs]


def _paired(items: Sequence[Any], block: Block) -> list[tuple[Any, Any]]:
    places = zip(block.first.tolist(), block.second.tolist(), strict=True)
    return [(items[i], items[j]) for i, j in places]
