"""Cross-validation folds: one number per pair, from 0 up, with no fold empty."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from azmat.errors import AzmatError

SENTENCE_FOLDS = 5


def known_folds(pairs: pd.DataFrame, k: int, seed: int) -> np.ndarray:
    """Up to k folds stratified by domain. Copies of a pair, swapped or not, stay together."""
    groups = _number(frozenset(pair) for pair in zip(pairs["a"], pairs["b"], strict=True))
    if groups.max(initial=0) == 0:
        raise AzmatError("cross-validation needs at least two different pairs")
    return _deal(groups, domain_folds(pairs["domain"]), k, seed)


def domain_folds(domains: Iterable[str]) -> np.ndarray:
    """One fold per domain, in alphabetical order."""
    return np.unique(np.array(list(domains), dtype=object), return_inverse=True)[1]


def sentence_folds(a: Iterable[str], b: Iterable[str], k: int, seed: int) -> np.ndarray:
    """Up to k folds. Pairs that share a sentence, directly or through others, stay together."""
    if not (groups := sentence_groups(a, b)).any():
        raise AzmatError(
            "cross-validation needs at least two groups of pairs that share no sentence, "
            "but shared sentences link all of these pairs"
        )
    return merge_folds(groups, k, seed)


def group_folds(groups: Iterable[Hashable], k: int, seed: int) -> np.ndarray:
    """Up to k folds. The pairs of one group, such as one participant's, stay together."""
    return merge_folds(_number(groups), k, seed)


def unknown_folds(pairs: pd.DataFrame, seed: int, k: int = SENTENCE_FOLDS) -> np.ndarray:
    """One fold per domain; with a single domain, folds that share no family or sentence."""
    if pairs["domain"].nunique() > 1:
        return domain_folds(pairs["domain"])
    if (groups := families_of(pairs)) is not None and groups.any():
        return merge_folds(groups, k, seed)
    return sentence_folds(pairs["a"], pairs["b"], k, seed)


def families_of(pairs: pd.DataFrame) -> np.ndarray | None:
    """The column ``family`` as numbers, if these pairs have it. One without is a family alone."""
    if "family" not in pairs or pairs["family"].isna().all():
        return None
    return _number(object() if pd.isna(family) else family for family in pairs["family"])


def merge_folds(folds: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Up to k folds of about one size, each made of whole ones."""
    return _deal(folds, np.zeros_like(folds), k, seed)


def sentence_groups(a: Iterable[str], b: Iterable[str]) -> np.ndarray:
    """Each pair's connected component in the graph whose edges are the pairs."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first, second = _number([*a, *b]).reshape(2, -1)
    if not len(first):
        return first
    size = max(first.max(), second.max()) + 1
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(size, size))
    return _number(connected_components(graph, directed=False)[1][first].tolist())


def _number(keys: Iterable[Hashable]) -> np.ndarray:
    """Number the distinct keys in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=int)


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
