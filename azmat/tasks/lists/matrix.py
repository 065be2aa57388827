"""Every sentence of one list against every sentence of another, or of the same."""

import pickle
import warnings
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, product, tee
from typing import Any, NamedTuple, Self

import numpy as np
from tqdm import tqdm

from azmat.errors import AzmatError
from azmat.lazy import pd
from azmat.progress import progress_bar
from azmat.runtime.engine import Engine, announce, job
from azmat.runtime.inputs import Sentences, given_sentences
from azmat.runtime.workers import Job, Run, open_pool
from azmat.text import CHUNK_PAIRS, TextPair, batches, chunked, normalise, sentence_problem

# A tile has this many sentences each way, or fewer if they are longer than USUAL_CHARACTERS.
TILE_SIDE = 128
USUAL_CHARACTERS = 150
PAIRS_PER_BATCH = 5000
# Roughly the share of a list's pairs that are related, and so go to an entailment model.
RELATED = 0.05
# Sentences are prepared for this many blocks at a time, and kept up to this size.
BLOCKS_AHEAD, KEPT_BYTES = 32, 1_000_000_000

MAX_CELLS = 20_000**2


@dataclass(frozen=True)
class SentenceList:
    given: Sequence[str]
    texts: Sequence[str]  # normalised
    problems: Sequence[str]  # why each row cannot be scored, or ""
    groups: Sequence[Hashable] = ()  # each row's or None, if the list has groups

    @classmethod
    def of(cls, sentences: Sentences, name: str, groups: Iterable[Any] | None = None) -> Self:
        """A caller's list. Rows that cannot be scored keep their places, with a warning."""
        given = given_sentences(sentences, name)
        texts = list(map(normalise, given))
        problems = list(map(sentence_problem, texts))
        if bad := [at for at, problem in enumerate(problems) if problem]:
            count = f"{len(bad)} of {len(texts)} sentences in {name}"
            warnings.warn(f"no score for {count}; item {bad[0]}: {problems[bad[0]]}", stacklevel=3)
        return cls(given, texts, problems, () if groups is None else _groups(groups, given, name))

    def __len__(self) -> int:
        return len(self.texts)

    def rows_by_text(self) -> dict[str, list[int]]:
        """The usable rows. The texts are sorted, so that no result depends on the rows' order."""
        rows: dict[str, list[int]] = {}
        for row, text in enumerate(self.texts):
            if not self.problems[row]:
                rows.setdefault(text, []).append(row)
        return dict(sorted(rows.items()))


def _groups(groups: Iterable[Any], sentences: Sequence[str], name: str) -> list[Hashable]:
    values = list(groups) if pd.api.types.is_list_like(groups, allow_sets=False) else []
    if len(values) != len(sentences) or not all(map(pd.api.types.is_scalar, values)):
        raise AzmatError(f"the groups must be a list of names, one for each of the {name}")
    return [None if pd.isna(value) else group_name(value) for value in values]


def group_name(value: Any) -> Hashable:
    """Neither case nor blanks tell groups apart, and a blank is no group."""
    return (normalise(value).casefold() or None) if isinstance(value, str) else value


Tile = tuple[np.ndarray, np.ndarray, np.ndarray]  # some rows, some columns, and their scores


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
        size = 8 * TILE_SIDE * USUAL_CHARACTERS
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

    def grid(self, rows: list[str], columns: list[str], unclipped: bool = False) -> Iterator[Tile]:
        """Tiles that cover every pair of a row and a column just once."""
        if not (rows and columns):
            return
        mirror = rows == columns and self.has("symmetric")

        def cells(down: np.ndarray, across: np.ndarray) -> tuple[np.ndarray, ...]:
            whole = np.ones((len(down), len(across)), bool)
            return (np.triu(whole) if mirror and down[0] == across[0] else whole).nonzero()

        wanted = (at for at in _tiling(rows, columns) if not mirror or at[0][0] <= at[1][0])
        tiles, ahead = tee((*tile, cells(*tile)) for tile in wanted)
        texts = np.array([*rows, *columns], object)
        blocks = (
            Block([*texts[a], *texts[len(rows) + b]], i, len(a) + j) for a, b, (i, j) in ahead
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
                    yield across, down, scores.T
                yield down, across, scores
                bar.update(len(found))

    def has(self, trait: str) -> bool:
        """Whether the scorer does, which may be open only in the workers."""
        return next(self.run(_has, [trait]))

    def bar(self, title: str, total: int, unit: str) -> tqdm:
        bar = progress_bar(None, title, total, self._progress, unit)
        bar.leave = None  # One that stands under another is cleared.
        return bar

    def _results(self, work: Job, blocks: Iterable[Block]) -> Iterator[Any]:
        for ahead in batches(blocks, BLOCKS_AHEAD):
            self._prepare({text for block in ahead for text in block.texts})
            ready = (b._replace(prepared=[self._prepared[text] for text in b.texts]) for b in ahead)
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


@job
def _prepare(engine: Engine, texts: list[str]) -> list[bytes]:
    return list(map(pickle.dumps, engine.scorer.prepare(texts)))


@job
def _has(engine: Engine, trait: str) -> bool:
    return bool(getattr(engine.scorer, trait))


@job
def _score(engine: Engine, block: Block, unclipped: bool = False, quick: bool = False) -> Any:
    scorer = (quick and engine.scorer.quick) or engine.scorer
    pairs = block.paired(list(map(engine.restore, block.prepared)))
    sizes = [len(pairs)] if scorer.takes_blocks else map(len, chunked(block.paired(block.texts)))
    score, rest = scorer.raw_scores if unclipped else scorer.scores, iter(pairs)
    scores = np.concatenate([score(list(islice(rest, size))) for size in sizes], dtype=float)
    return np.where(np.isfinite(scores), scores, np.nan)


@job
def _notes(engine: Engine, block: Block) -> list[list[str]]:
    pairs = block.paired(list(map(engine.restore, block.prepared)))
    return [engine.scorer.notes(*pair) for pair in pairs]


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
    lists: tuple,
    unclipped: bool,
    workers: Any,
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
        for i, j, found in comparer.grid(list(rows), list(columns), unclipped):
            scores[np.ix_(down[i], across[j])] = found
        notes = _own_notes(comparer, texts if rows and columns else [])
    for side, places in ((scores, rows), (scores.T, columns)):
        for first, *repeats in places.values():
            if repeats:
                side[repeats] = side[first].copy()
    return notes


def _own_notes(comparer: Comparer, texts: list[str]) -> dict[str, str]:
    """A scorer's notes are on pairs, so each sentence is paired with itself."""
    notes = {}
    for text, found in zip(texts, comparer.notes((text, text) for text in texts), strict=True):
        if own := [note for note in found if "the second sentence" not in note]:
            notes[text] = "; ".join(own).replace("the first sentence", "the sentence")
    return notes
