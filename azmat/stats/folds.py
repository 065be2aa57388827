"""Cross-validation folds: one number per pair, from 0 up, with no fold empty."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csgraph

from azmat.errors import AzmatError
from azmat.stats.correlation import numbered

SENTENCE_FOLDS = 5


def known_folds(pairs: pd.DataFrame, k: int, seed: int) -> np.ndarray:
    """Up to k folds stratified by domain. Copies of a pair, swapped or not, stay together."""
    groups = numbered(frozenset(pair) for pair in zip(pairs["a"], pairs["b"], strict=True))
    if groups.max(initial=0) == 0:
        raise AzmatError("cross-validation needs at least two different pairs")
    return _deal(groups, domain_folds(pairs["domain"]), k, seed)


def domain_folds(domains: Iterable[str]) -> np.ndarray:
    """One fold per domain, in alphabetical order."""
    return np.unique(np.array(list(domains), dtype=object), return_inverse=True)[1]


def unknown_folds(pairs: pd.DataFrame, seed: int, k: int = SENTENCE_FOLDS) -> np.ndarray:
    """One fold per domain; with a single domain, folds that share no family or sentence."""
    if pairs["domain"].nunique() > 1:
        return domain_folds(pairs["domain"])
    if (groups := families_of(pairs)) is None or not groups.any():
        groups = sentence_groups(pairs["a"], pairs["b"])
    if not groups.any():
        needs = "cross-validation needs at least two groups of pairs that share no sentence"
        raise AzmatError(f"{needs}, but shared sentences link all of these pairs")
    return group_folds(groups, k, seed)


def families_of(pairs: pd.DataFrame) -> np.ndarray | None:
    """The column ``family`` as numbers, if these pairs have it. One without is a family alone."""
    if "family" not in pairs or pairs["family"].isna().all():
        return None
    return numbered(object() if pd.isna(family) else family for family in pairs["family"])


def group_folds(groups: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Up to k folds of about one size. The pairs of one group, numbered from 0, stay together."""
    return _deal(groups, np.zeros_like(groups), k, seed)


def sentence_groups(a: Iterable[str], b: Iterable[str]) -> np.ndarray:
    """Each pair's connected component in the graph whose edges are the pairs."""
    first, second = numbered([*a, *b]).reshape(2, -1)
    if not len(first):
        return first
    size = max(first.max(), second.max()) + 1
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(size, size))
    return numbered(csgraph.connected_components(graph, directed=False)[1][first].tolist())


def _deal(groups: np.ndarray, strata: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Give each group, largest first, to the fold that has least of its stratum."""
    if k < 2:
        raise AzmatError(f"cross-validation needs at least 2 folds, not {k}")
    _, first_rows, sizes = np.unique(groups, return_index=True, return_counts=True)
    k = min(k, len(sizes))
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    filled = [[0] * k for _ in range(strata.max() + 1)]
    totals = [0] * k
    fold_of = np.empty(len(sizes), dtype=int)
    for group in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        stratum = filled[strata[first_rows[group]]]
        fold = fold_of[group] = min(zip(stratum, totals, range(k), strict=True))[2]
        stratum[fold] += int(sizes[group])
        totals[fold] += int(sizes[group])
    return fold_of[groups]
