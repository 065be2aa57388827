import numpy as np
import pandas as pd
from pytest import approx

from azmat.compose.head_word import HeadWord
from azmat.compose.pooled import PairChunk
from azmat.compose.weighted_sum import WeightedSum
from azmat.english.frequency import word_weights
from tests.studies.toys import ToyVectors, compose, toy_pairs

HEAD_WORD, SUM = HeadWord(ToyVectors(), 0), WeightedSum(ToyVectors(), 0)
TEXTS = [
    ("red ball rolls", "blue ball"),
    ("ball", "red zzqx ball rolls ."),
    (". .", "."),
    (" ".join(["red", "ball"] * 250), "blue rolls"),
]


def pool_pairs(composer, pairs, seed):
    return PairChunk(pairs, seed).pool(composer)


def test_weighted_sum_gives_punctuation_no_weight():
    red, ball = word_weights(["red", "ball"])
    assert compose(SUM, "red ball .")[2:] == approx(np.array([[1, 1, 1], *[[red, ball, 0]] * 2]))


def test_worked_example():
    row = pool_pairs(HEAD_WORD, toy_pairs(TEXTS[0]), seed=0).iloc[0]
    # red, ball and rolls find .6, 1 and .8; blue and ball find .8 and 1.
    assert (row["leaves.plain.1.low"], row["leaves.plain.1.high"]) == approx((0.8, 0.9))
    assert row["leaves.plain.identical.low"] == approx(1 / 3)
    assert (row["leaves.worst.low"], row["leaves.mean"]) == approx((0.6, 0.4))
    # The phrases are headed by ball and rolls, and by ball.
    assert (row["phrases.plain.1.low"], row["phrases.plain.1.high"]) == approx((0.5, 1))
    assert row["phrases.short.1.low"] == approx((1 / 4) / (1 / 4 + 1 / 9))
    assert (row["phrases.to_leaf.1.low"], row["phrases.root.1"]) == approx((0.9, 0))


def test_the_leaves_know_length_and_frequency():
    row = pool_pairs(HEAD_WORD, toy_pairs(TEXTS[0]), seed=0).iloc[0]
    weights = word_weights(["red", "ball", "rolls"])
    assert row["leaves.words.high"] == approx(np.log(4))
    assert row["leaves.informative.1.low"] == approx(np.average([0.6, 1, 0.8], weights=weights))


def test_finite_symmetric_and_independent_of_other_pairs():
    table = pool_pairs(SUM, toy_pairs(*TEXTS), seed=0)
    assert np.isfinite(table.to_numpy()).all()
    assert table["has_phrases"].tolist() == [1, 0, 0, 1]
    swapped = pd.concat(pool_pairs(SUM, toy_pairs((b, a)), seed=0) for a, b in TEXTS)
    assert swapped.to_numpy() == approx(table.to_numpy(), abs=1e-5)


def test_only_the_control_depends_on_the_seed_and_it_has_the_same_features():
    first, second = (pool_pairs(SUM, toy_pairs(*TEXTS), seed) for seed in (0, 1))
    assert {name.split(".")[0] for name in first.columns[(first != second).any()]} == {"random"}
    assert [name.replace("random", "phrases") for name in first.filter(like="random.")] == list(
        first.filter(like="phrases.")
    )
