"""Fitting several replica models at once. Gram matrices add, so each is computed only once."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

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
from azmat.systems.replica.svr import Fits, Gram, fit_svr

Grams = Iterator[tuple[str, Gram]]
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
    fits = {
        model: fit_svr(gram, gold, everything, svr)
        for model, gram in model_grams(models, features, blocks, summed)
    }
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
