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
from azmat.runtime.engine import Engine, job
from azmat.runtime.workers import Job, Run
from azmat.text import CHUNK_PAIRS, TextPair, chunked

# A tile has this many sentences each way, or fewer if they are longer than USUAL_CHARACTERS.
TILE_SIDE = 64
USUAL_CHARACTERS = 150
PAIRS_PER_BATCH = 5000
# Roughly the share of a list's pairs that are related, and so go to an entailment model.
RELATED = 0.05
# Sentences are prepared for this many blocks at a time, and kept up to this size.
BLOCKS_AHEAD, KEPT_BYTES = 32, 1_000_000_000


class Tile(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    scores: np.ndarray  # rows by columns


class Block(NamedTuple):
    """One task: some sentences, and which of them to pair."""

    texts: list[str]
    first: np.ndarray
    second: np.ndarray
    prepared: Sequence[bytes] = ()

    @classmethod
    def of(cls, pairs: Sequence[TextPair]) -> "Block":
        places: dict[str, int] = {}
        sides = np.array([places.setdefault(text, len(places)) for pair in pairs for text in pair])
        return cls(list(places), sides[::2], sides[1::2])

    def paired(self, items: Sequence[Any]) -> list[tuple[Any, Any]]:
        places = zip(self.first.tolist(), self.second.tolist(), strict=True)
        return [(items[i], items[j]) for i, j in places]


class Comparer:
    """A score is NaN where the model gives no finite one."""

    def __init__(self, run: Run, progress: bool) -> None:
        self.run, self._progress = run, progress
        # Pickled, they take little memory, and this process only passes them on.
        self._prepared: dict[str, bytes] = {}
        self._bytes = 0

    def scores(self, pairs: Sequence[TextPair], quick: bool = False) -> np.ndarray:
        """``quick`` asks for the scores of the model's faster part."""
        size = TILE_SIDE**2 * USUAL_CHARACTERS // 4
        blocks = map(Block.of, batches(pairs, size, lambda pair: max(map(_size, pair))))
        found = [np.empty(0)]
        with self.bar("Scoring", len(pairs), "pairs") as bar:
            for scores in self._results(partial(_score, quick=quick), blocks):
                found.append(scores)
                bar.update(len(scores))
        return np.concatenate(found)

    def notes(self, pairs: Iterable[TextPair]) -> Iterator[list[str]]:
        for notes in self._results(_notes, map(Block.of, chunked(pairs))):
            yield from notes

    def grid(
        self, rows: Sequence[str], columns: Sequence[str], unclipped: bool = False
    ) -> Iterator[Tile]:
        """Tiles that cover every pair of a row and a column just once."""
        if not (rows and columns):
            return
        mirror = rows == columns and next(self.run(_is_symmetric, [None]))
        tiles, ahead = tee(
            (down, across, _cells(len(down), len(across), half=mirror and down[0] == across[0]))
            for down, across in _tiling(rows, columns)
            if not mirror or down[0] <= across[0]
        )
        blocks = (
            Block([*(rows[i] for i in down), *(columns[j] for j in across)], i, len(down) + j)
            for down, across, (i, j) in ahead
        )
        total = len(rows) * (len(rows) + 1) // 2 if mirror else len(rows) * len(columns)
        results = self._results(partial(_score, unclipped=unclipped), blocks)
        with self.bar("Scoring", total, "pairs") as bar:
            for (down, across, (i, j)), found in zip(tiles, results, strict=True):
                scores = np.empty((len(down), len(across)))
                scores[i, j] = found
                if mirror and down[0] == across[0]:
                    scores[j, i] = found
                elif mirror:
                    yield Tile(across, down, scores.T)
                yield Tile(down, across, scores)
                bar.update(len(found))

    def bar(self, title: str, total: int, unit: str) -> tqdm:
        bar = progress_bar(None, title, total, self._progress, unit)
        bar.leave = None  # One that stands under another is cleared.
        return bar

    def _results(self, work: Job, blocks: Iterable[Block]) -> Iterator[Any]:
        for ahead in batches(blocks, BLOCKS_AHEAD):
            self._prepare({text for block in ahead for text in block.texts})
            ready = (
                block._replace(prepared=[self._prepared[text] for text in block.texts])
                for block in ahead
            )
            yield from self.run(work, ready)

    def _prepare(self, texts: set[str]) -> None:
        # The newest go first: of a list that is read over and over, the beginning then stays.
        for text in reversed(list(self._prepared) if self._bytes > KEPT_BYTES else []):
            if self._bytes > KEPT_BYTES and text not in texts:
                self._bytes -= len(self._prepared.pop(text))
        new = sorted(text for text in texts if text not in self._prepared)
        chunks = list(batches(new, CHUNK_PAIRS * USUAL_CHARACTERS, _size))
        with self.bar("Reading", len(new), "sentences") as bar:
            for chunk, prepared in zip(chunks, self.run(_prepare, chunks), strict=True):
                self._prepared.update(zip(chunk, prepared, strict=True))
                self._bytes += sum(map(len, prepared))
                bar.update(len(chunk))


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


@job
def _prepare(engine: Engine, texts: list[str]) -> list[bytes]:
    return list(map(pickle.dumps, engine.scorer.prepare(texts)))


@job
def _is_symmetric(engine: Engine, _: None) -> bool:
    return engine.scorer.symmetric


@job
def _score(
    engine: Engine, block: Block, unclipped: bool = False, quick: bool = False
) -> np.ndarray:
    scorer = (quick and engine.scorer.quick) or engine.scorer
    pairs = block.paired(list(map(engine.restore, block.prepared)))
    sizes = [len(pairs)] if scorer.takes_blocks else map(len, chunked(block.paired(block.texts)))
    score, scores, done = scorer.raw_scores if unclipped else scorer.scores, np.empty(len(pairs)), 0
    for size in sizes:
        scores[done : done + size] = score(pairs[done : done + size])
        done += size
    return np.where(np.isfinite(scores), scores, np.nan)


@job
def _notes(engine: Engine, block: Block) -> list[list[str]]:
    pairs = block.paired(list(map(engine.restore, block.prepared)))
    return [engine.scorer.notes(*pair) for pair in pairs]
