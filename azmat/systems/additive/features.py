"""What the additive systems learn from: features of words and of pairs, and weighted ratings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from azmat.artifacts import open_table, write_batches
from azmat.lazy import pa
from azmat.stats.correlation import numbered
from azmat.systems.additive.block import Words
from azmat.systems.additive.segments import Segments

Columns = dict[str, np.ndarray]
# The column that is 0 where two sentences have the same words, case and punctuation aside.
DIFFERENT = "not identical"
_WORDS = "words."

SCALE = 5.0
# A group's mean rating is as much evidence as this many pairs: data sets differ in their raters.
BETWEEN_GROUPS = 2.0
# Domains weigh as the root of their size, except that those much below this size weigh per pair.
SMALL_DOMAIN = 100


@dataclass(frozen=True)
class Features:
    """Float32 columns, so that training from the cache and scoring see the same values."""

    lengths: np.ndarray  # words per sentence; sentences 2k and 2k + 1 make pair k
    words: Columns
    pairs: Columns

    @classmethod
    def of(cls, words: Words, by_word: Columns, by_pair: Columns) -> "Features":
        single = ({name: np.asarray(c[name], np.float32) for name in c} for c in (by_word, by_pair))
        return cls(words.segments.lengths, *single)

    def __len__(self) -> int:
        return len(self.lengths) // 2

    def __or__(self, other: "Features") -> "Features":
        """The columns of both, for the same pairs."""
        return Features(self.lengths, self.words | other.words, self.pairs | other.pairs)

    @cached_property
    def segments(self) -> Segments:
        return Segments(self.lengths)

    def select(self, chosen: np.ndarray) -> "Features":
        """The pairs under a boolean mask."""
        sentences = chosen.repeat(2)
        words = sentences.repeat(self.lengths)
        by_word = {name: values[words] for name, values in self.words.items()}
        by_pair = {name: values[chosen] for name, values in self.pairs.items()}
        return Features(self.lengths[sentences], by_word, by_pair)


def joined(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def concatenate(parts: Sequence[Features]) -> Features:
    lengths = np.concatenate([part.lengths for part in parts])
    words, pairs = joined([part.words for part in parts]), joined([part.pairs for part in parts])
    return Features(lengths, words, pairs)


def selected(chunks: Iterable[Features], chosen: np.ndarray) -> Iterator[Features]:
    """The pairs under one boolean mask over all the chunks. No chunk comes out empty."""
    start = 0
    for chunk in chunks:
        mask = chosen[start : start + len(chunk)]
        start += len(chunk)
        if mask.any():
            yield chunk if mask.all() else chunk.select(mask)


def write_features(path: Path, chunks: Iterable[Features]) -> None:
    """One row per pair; a word column holds the list of both sentences' values."""

    def table(chunk: Features) -> pa.Table:
        bounds = chunk.segments.bounds[::2].astype(np.int32)
        lists = {_WORDS + n: pa.ListArray.from_arrays(bounds, v) for n, v in chunk.words.items()}
        lengths = {"first": chunk.lengths[::2], "second": chunk.lengths[1::2]}
        return pa.table({**lengths, **chunk.pairs, **lists})

    write_batches(path, map(table, chunks))


def read_features(path: Path) -> Iterator[Features]:
    """The chunks that were written, in order."""
    with open_table(path) as table:
        for group in range(table.num_row_groups):
            chunk = table.read_row_group(group, use_threads=False)
            words, pairs = {}, {}
            for name, column in zip(chunk.column_names, chunk.columns, strict=True):
                if name.startswith(_WORDS):
                    words[name.removeprefix(_WORDS)] = column.combine_chunks().flatten().to_numpy()
                else:
                    pairs[name] = column.to_numpy()
            lengths = np.column_stack([pairs.pop("first"), pairs.pop("second")]).ravel()
            yield Features(lengths, words, pairs)


def domain_weights(names: Iterable[str]) -> np.ndarray:
    domains = numbered(names)
    weights = (np.bincount(domains)[domains] + SMALL_DOMAIN) ** -0.5
    return weights / weights.mean()


class Ratings:
    """A held-out pair has weight 0, and so takes no part in any mean or fit."""

    def __init__(self, values: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> None:
        self.values, self.weights, self.groups = values, weights, groups
        self.used = weights > 0
        totals = np.bincount(groups, weights).clip(1e-12)
        self._means = csr_array((weights / totals[groups], (groups, np.arange(len(groups)))))
        sizes = np.bincount(groups, self.used)
        self._removed = 1 - np.sqrt(BETWEEN_GROUPS / (BETWEEN_GROUPS + sizes))

    def select(self, chosen: np.ndarray) -> "Ratings":
        return Ratings(self.values[chosen], self.weights[chosen], self.groups[chosen])

    def only(self, used: np.ndarray) -> "Ratings":
        return Ratings(self.values, self.weights * used, self.groups)

    def mean(self, columns: np.ndarray) -> np.ndarray:
        return self.weights @ columns / (self.weights.sum() or 1)

    def centre(self, columns: np.ndarray) -> np.ndarray:
        """Columns on which plain least squares is the weighted fit with random group intercepts."""
        columns = columns - self.mean(columns)
        offsets = ((self._means @ columns).T * self._removed).T
        columns -= offsets[self.groups]
        return np.multiply(columns.T, np.sqrt(self.weights), out=columns.T).T
