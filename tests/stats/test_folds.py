import numpy as np
import pandas as pd
import pytest

from azmat.errors import AzmatError
from azmat.stats.folds import domain_folds, known_folds, unknown_folds


def frame(domains):
    numbers = range(len(domains))
    return pd.DataFrame(
        {"a": [f"a{i}" for i in numbers], "b": [f"b{i}" for i in numbers], "domain": list(domains)}
    )


def sentence_folds(a, b, k, seed):
    return unknown_folds(pd.DataFrame({"a": [*a], "b": [*b], "domain": ""}), seed, k)


def test_known_folds_are_stratified_and_seeded():
    pairs = frame("x" * 95 + "y" * 33 + "z" * 2)
    folds = known_folds(pairs, 10, seed=1)
    counts = pd.crosstab(folds, pairs["domain"])
    assert (counts.max() - counts.min()).max() == 1
    assert counts.sum(axis=1).tolist() == [13] * 10
    assert (folds == known_folds(pairs, 10, seed=1)).all()
    assert (folds != known_folds(pairs, 10, seed=2)).any()


def test_copies_stay_together_even_swapped_and_in_another_domain():
    pairs = frame("x" * 30)
    swapped = pairs.assign(a=pairs["b"], b=pairs["a"], domain="y")
    first, second = known_folds(pd.concat([pairs, swapped]), 5, seed=0).reshape(2, -1)
    assert (first == second).all()


@pytest.mark.parametrize("seed", range(5))
def test_no_sentence_is_in_two_folds(seed):
    a, b = np.random.default_rng(seed).integers(400, size=(2, 120)).astype(str)
    folds = sentence_folds(a, b, 5, seed)
    assert set(folds) == set(range(5))
    assert pd.Series([*folds, *folds]).groupby([*a, *b]).nunique().max() == 1


def test_fewer_groups_than_folds_leave_no_fold_empty():
    assert sentence_folds("abx", "bcy", 5, seed=0).tolist() == [0, 0, 1]


def test_pairs_that_are_all_linked_are_refused():
    with pytest.raises(AzmatError, match="link all"):
        sentence_folds("abc", "bcd", 5, seed=0)


def test_unknown_folds_are_domains_or_else_sentence_groups():
    assert domain_folds("bab").tolist() == unknown_folds(frame("bab"), 0).tolist() == [1, 0, 1]
    assert np.bincount(unknown_folds(frame("x" * 20), 0)).tolist() == [4] * 5


def test_families_stay_whole_although_their_pairs_share_no_sentence():
    pairs = pd.DataFrame({"a": range(60), "b": range(60, 120), "domain": "one"})
    pairs["family"] = [*"abcdefghij" * 5, *[None] * 10]
    folds = pd.Series(unknown_folds(pairs, seed=0))
    assert folds.groupby(pairs["family"]).nunique().max() == 1
    assert folds.value_counts().tolist() == [12] * 5
