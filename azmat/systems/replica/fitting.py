"""Fitting several replica models at once. Gram matrices add, so each is computed only once."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from azmat.errors import AzmatError
from azmat.systems.replica.blocks import KINDS, Blocks
from azmat.systems.replica.features import (
    ABLATIONS,
    SURFACE,
    TREE_SUBSYSTEMS,
    PairFeatures,
    Part,
    parts_of,
    tree_subsystems,
)
from azmat.systems.replica.gram import Gram
from azmat.systems.replica.svr import Fits, fit_svr

# Memory grows with the square of the pairs. This many keep every job within 6 GiB.
MAX_PAIRS = 14_000
_MAX_PART_BYTES = 2**29


class Linear(NamedTuple):
    """A fitted model."""

    weights: dict[Part, np.ndarray]
    intercept: float


def check_capacity(n: int, blocks: Blocks | None = None) -> None:
    """Refuse, before any work, what would not fit in memory."""
    if n > MAX_PAIRS:
        raise AzmatError(
            f"SUGA and its ablations can train on at most {MAX_PAIRS:,} pairs, and there are "
            f"{n:,}: their memory grows with the square of that number. Use the `static` model, "
            "which trains on any number, or fewer pairs."
        )
    if blocks and 2 * n * max(blocks.of_kind(kind).width for kind in KINDS) > _MAX_PART_BYTES:
        raise AzmatError(
            f"blocks.words is {blocks.words}, which gives {blocks.width:,} features a subsystem: "
            f"too many to hold for {n:,} pairs. Lower blocks.words."
        )


def model_grams(
    models: Sequence[str], features: PairFeatures, blocks: Blocks
) -> Iterator[tuple[str, Gram]]:
    """Each model's Gram matrix, valid until the next is asked for: there is room for only one."""
    size = len(features)
    used = {it for model in models if model in ABLATIONS for it in tree_subsystems(model)}
    by_subsystem = {it: Gram(size) for it in TREE_SUBSYSTEMS if it in used}
    for kind in KINDS:
        gram = Gram.of(features.surface) if kind in models else None
        for subsystem in TREE_SUBSYSTEMS:
            part = Part(subsystem, kind)
            if subsystem in used:
                by_subsystem[subsystem].add(features.columns(part, blocks), also=gram)
            elif gram:
                gram.add(features.columns(part, blocks))
        if gram:
            yield kind, gram
            gram.release()
    for model in (model for model in models if model in ABLATIONS):
        gram = Gram.total(*(by_subsystem[it] for it in tree_subsystems(model)))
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
) -> dict[str, tuple[Linear, Fits]]:
    """Each model fitted to all the pairs."""
    check_capacity(len(features), blocks)
    everything = np.ones((1, len(features)), dtype=bool)
    fits = {
        model: fit_svr(gram, gold, everything, svr)
        for model, gram in model_grams(models, features, blocks)
    }
    weights: dict[str, dict[Part, np.ndarray]] = {model: {} for model in models}
    intercepts = {model: float(fits[model].intercept[0]) for model in models}
    for part in parts_of("SUGA"):
        if users := [model for model in models if part in parts_of(model)]:
            alphas = np.vstack([fits[model].alpha for model in users])
            sums, mean = _weighted_sums(alphas, features.columns(part, blocks))
            for model, summed in zip(users, sums, strict=True):
                weights[model][part] = summed
                intercepts[model] -= float(mean @ summed)
    return {model: (Linear(weights[model], intercepts[model]), fits[model]) for model in models}


def _weighted_sums(alphas: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """X'alpha for centred X, and the mean that centres it."""
    mean = columns.mean(axis=0, dtype=np.float64)
    sums = np.zeros((len(alphas), columns.shape[1]))
    for start in range(0, len(columns), 500):
        sums += alphas[:, start : start + 500] @ (columns[start : start + 500] - mean)
    return sums, mean
