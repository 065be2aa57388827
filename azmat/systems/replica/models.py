"""The replica's models: the parts that each is made of, their features, and their fit.

Gram matrices add, so each is computed only once, however many models are fitted.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product, starmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from azmat.artifacts import open_table, write_batches
from azmat.compose.composer import Composer
from azmat.errors import AzmatError, nearest
from azmat.systems.replica.blocks import KINDS, Blocks, NodeCosines, node_cosines
from azmat.systems.replica.svr import Fits, Gram, fit_svr
from azmat.trees.sentence import ParsedPair, Sentence

TREE_SUBSYSTEMS = ("U", "G", "A")
# Table 1 leaves out one subsystem at a time. Table 2 keeps S and one kind of block.
ABLATIONS = ("SUGA", "UGA", "SUA", "SGA", "SUG")
MODELS = (*ABLATIONS, "leaf", "comp", "cross")
# Memory grows with the square of the pairs. This many keep every job within 6 GiB.
MAX_PAIRS = 14_000
_MAX_PART_BYTES = 2**29
ORDERS, _MEASURES = (1, 2, 3), ("precision", "recall", "f")
SURFACE_NAMES = tuple(starmap("{}_{}gram_{}".format, product(("word", "stem"), ORDERS, _MEASURES)))

Grams = Iterator[tuple[str, Gram]]


class Part(NamedTuple):
    """Feature columns that models include or leave out together."""

    subsystem: str
    kind: str

    @property
    def name(self) -> str:
        return f"{self.subsystem} {self.kind}"


SURFACE = Part("S", "surface")


def parts_of(model: str) -> list[Part]:
    if model not in MODELS:
        raise AzmatError(f"no replica model is called {model!r}; try {nearest(model, MODELS)!r}")
    subsystems, kinds = (model, KINDS) if model in ABLATIONS else ("SUGA", (model,))
    parts = [Part(name, kind) for name in subsystems.removeprefix("S") for kind in kinds]
    return [SURFACE, *parts] if "S" in subsystems else parts


def tree_subsystems(model: str) -> list[str]:
    return list(dict.fromkeys(part.subsystem for part in parts_of(model) if part != SURFACE))


@dataclass(frozen=True)
class PairFeatures:
    """Some pairs' surface features and raw cosines. Blocks are expanded only when needed."""

    surface: np.ndarray
    cosines: dict[str, list[NodeCosines]]

    @classmethod
    def of(cls, pairs: Sequence[ParsedPair], composers: Mapping[str, Composer]) -> "PairFeatures":
        cosines = {name: node_cosines(composer, pairs) for name, composer in composers.items()}
        return cls(surface_features(pairs), cosines)

    def __len__(self) -> int:
        return len(self.surface)

    def __getitem__(self, rows: slice) -> "PairFeatures":
        cosines = {name: pairs[rows] for name, pairs in self.cosines.items()}
        return PairFeatures(self.surface[rows], cosines)

    def columns(self, part: Part, blocks: Blocks) -> np.ndarray:
        if part == SURFACE:
            return self.surface
        return blocks.of_kind(part.kind).expand(self.cosines[part.subsystem])


def score_bounds(svr: Mapping[str, Any]) -> tuple[float, float] | None:
    return (0.0, 5.0) if svr["clip"] else None


def clip_scores(scores: np.ndarray, svr: Mapping[str, Any]) -> np.ndarray:
    bounds = score_bounds(svr)
    return scores.clip(*bounds) if bounds else scores


def check_capacity(n: int, blocks: Blocks | None = None) -> None:
    """Refuse, before any work, what would not fit in memory."""
    if n > MAX_PAIRS:
        raise AzmatError(
            f"SUGA and its ablations can train on at most {MAX_PAIRS:,} pairs, and there are "
            f"{n:,}: their memory grows with the square of that number. Use the `static` model, "
            "which trains on any number, or fewer pairs."
        )
    if blocks and 2 * n * max(blocks.of_kind(kind).width for kind in KINDS) > _MAX_PART_BYTES:
        cause = f"blocks.words is {blocks.words}, which gives {blocks.width:,} features a subsystem"
        raise AzmatError(f"{cause}: too many to hold for {n:,} pairs. Lower blocks.words.")


def write_features(folder: Path, chunks: Iterable[PairFeatures]) -> None:
    """A row per pair, with each subsystem's depths and raw cosines."""

    def table(chunk: PairFeatures) -> pa.Table:
        columns = dict(zip(SURFACE_NAMES, chunk.surface.T, strict=True))
        for subsystem, cosines in chunk.cosines.items():
            for name, arrays in zip(NodeCosines._fields, zip(*cosines, strict=True), strict=True):
                offsets = np.cumsum([0, *(array.size for array in arrays)], dtype=np.int32)
                flat = np.concatenate(arrays, axis=None)
                columns[f"{subsystem}.{name}"] = pa.ListArray.from_arrays(offsets, flat)
        return pa.table(columns)

    write_batches(folder / "features.parquet", map(table, chunks))


def read_features(folder: Path, blocks: Blocks) -> PairFeatures:
    """All the pairs' features, unless fitting them in these blocks would take too much memory."""
    cosines: dict[str, list[NodeCosines]] = {subsystem: [] for subsystem in TREE_SUBSYSTEMS}
    with open_table(folder / "features.parquet") as table:
        check_capacity(table.metadata.num_rows, blocks)
        for chunk in map(table.read_row_group, range(table.num_row_groups)):
            for subsystem, found in cosines.items():
                lists = (chunk[f"{subsystem}.{key}"].to_numpy() for key in NodeCosines._fields)
                for a, b, values in zip(*lists, strict=True):
                    found.append(NodeCosines(a, b, values.reshape(len(a), len(b))))
        return PairFeatures(table.read(list(SURFACE_NAMES)).to_pandas().to_numpy(), cosines)


def surface_features(pairs: Sequence[tuple[Sentence, Sentence]]) -> np.ndarray:
    """S, n-gram overlap: one row per pair and one column for each of SURFACE_NAMES."""
    stem = _stemmer()
    rows = []
    for pair in pairs:
        a, b = ([w.lower() for w in side.words if any(map(str.isalnum, w))] for side in pair)
        forms = (a, b), ([*map(stem, a)], [*map(stem, b)])
        rows.append([overlap(*form, n) for form in forms for n in ORDERS])
    return np.array(rows, dtype=np.float32).reshape(len(pairs), len(SURFACE_NAMES))


def overlap(a: Sequence[str], b: Sequence[str], n: int) -> tuple[float, float, float]:
    """Precision (the share of a's n-grams found in b), recall and F. Each n-gram matches once."""
    first, second = (Counter(zip(*(w[i:] for i in range(n)), strict=False)) for w in (a, b))
    shared = (first & second).total()
    if not shared:
        return 0.0, 0.0, 0.0
    in_a, in_b = first.total(), second.total()
    return shared / in_a, shared / in_b, 2 * shared / (in_a + in_b)


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.lancaster import LancasterStemmer

    return lru_cache(maxsize=100_000)(LancasterStemmer().stem)


Summed = Callable[[Collection[str], PairFeatures, Blocks], Grams]


class Linear(NamedTuple):
    """A fitted model."""

    weights: dict[Part, np.ndarray]
    intercept: float


def summed_grams(names: Collection[str], features: PairFeatures, blocks: Blocks) -> Grams:
    """Those of some kinds of block, then of some subsystems. They share each product."""
    by_subsystem = {name: Gram(len(features)) for name in TREE_SUBSYSTEMS if name in names}
    for kind in KINDS:
        of_kind = Gram(len(features)) if kind in names else None
        for subsystem in TREE_SUBSYSTEMS:
            if sums := [gram for gram in (by_subsystem.get(subsystem), of_kind) if gram]:
                sums[0].add(features.columns(Part(subsystem, kind), blocks), *sums[1:])
        if of_kind:
            yield kind, of_kind
    yield from by_subsystem.items()


def model_grams(
    models: Sequence[str], features: PairFeatures, blocks: Blocks, summed: Summed = summed_grams
) -> Grams:
    """Each model's Gram matrix, valid until the next is asked for: there is room for only one."""
    ablations = [model for model in models if model in ABLATIONS]
    names = {*models, *(name for model in ablations for name in tree_subsystems(model))}
    by_subsystem = {}
    for name, gram in summed(names, features, blocks):
        if name in TREE_SUBSYSTEMS:
            by_subsystem[name] = gram
        else:
            gram.add(features.surface)
            yield name, gram
            gram.release()
    for model in ablations:
        gram = Gram.total(*(by_subsystem[name] for name in tree_subsystems(model)))
        if SURFACE in parts_of(model):
            gram.add(features.surface)
        yield model, gram
        gram.release()


def fit_models(
    models: Sequence[str],
    features: PairFeatures,
    gold: np.ndarray,
    blocks: Blocks,
    svr: Mapping[str, Any],
    summed: Summed = summed_grams,
) -> dict[str, tuple[Linear, Fits]]:
    """Each model fitted to all the pairs."""
    everything = np.ones((1, len(features)), dtype=bool)
    grams = model_grams(models, features, blocks, summed)
    fits = {model: fit_svr(gram, gold, everything, svr) for model, gram in grams}
    weights: dict[str, dict[Part, np.ndarray]] = {model: {} for model in models}
    intercepts = {model: float(fits[model].intercept[0]) for model in models}
    for part in parts_of("SUGA"):
        if users := [model for model in models if part in parts_of(model)]:
            alphas = np.vstack([fits[model].alpha for model in users])
            sums, mean = _weighted_sums(alphas, features.columns(part, blocks))
            for model, row in zip(users, sums, strict=True):
                weights[model][part] = row
                intercepts[model] -= float(mean @ row)
    return {model: (Linear(weights[model], intercepts[model]), fits[model]) for model in models}


def _weighted_sums(alphas: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """X'alpha for centred X, and the mean that centres it."""
    mean = columns.mean(axis=0, dtype=np.float64)
    sums = np.zeros((len(alphas), columns.shape[1]))
    for start in range(0, len(columns), 500):
        sums += alphas[:, start : start + 500] @ (columns[start : start + 500] - mean)
    return sums, mean
