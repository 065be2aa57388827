import numpy as np
import pytest
from pytest import approx
from scipy import stats

from azmat.stats.correlation import pearson, spearman, summarise, why_undefined


def test_three_different_means():
    summary = summarise([0, 1, 2, 3, 4], [0, 1, 2, 4, 3], "AAABB")
    assert summary.by_domain == approx({"A": 1, "B": -1})
    assert (summary.mean, summary.weighted_mean, summary.pooled) == approx((0, 0.2, 0.9))


def test_pearson_is_not_spearman():
    assert pearson([1, 2, 3], [1, 2, 10]) == approx(0.912, abs=5e-4)
    assert spearman([1, 2, 3], [1, 2, 10]) == approx(1)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_agrees_with_scipy_on_ties_at_any_scale(scale):
    gold, noise = np.random.default_rng(0).integers(6, size=(2, 200))
    prediction = gold + noise
    assert pearson(gold, prediction * scale) == approx(stats.pearsonr(gold, prediction)[0])
    assert spearman(gold, prediction * scale) == approx(stats.spearmanr(gold, prediction)[0])


@pytest.mark.parametrize(
    ("gold", "prediction", "reason"),
    [
        ([3, 3, 3], [1, 2, 3], "every rating is 3"),
        ([1, 2, 3], [0.3, 0.1 + 0.2, 0.3], "every prediction is 0.3"),
        ([1, 2, 3], [0, 0, 0], "every prediction is 0"),
        ([1], [2], "fewer than two"),
        ([], [], "fewer than two"),
        ([1, 2], [1, np.nan], "a prediction is missing"),
    ],
)
def test_undefined_has_a_reason(gold, prediction, reason):
    assert pearson(gold, prediction) is None
    assert spearman(gold, prediction) is None
    assert reason in why_undefined(gold, prediction)


def test_blank_ratings_are_left_out_and_zero_is_not_blank():
    summary = summarise([3, np.nan, 0], [2, 9, 1], "AAA")
    assert summary.sizes == {"A": 2}
    assert summary.pooled == approx(1)


def test_constant_ratings_leave_the_mean_but_constant_predictions_undo_it():
    assert summarise([1, 2, 3, 3], [1, 2, 1, 2], "AABB").weighted_mean == approx(1)
    assert summarise([1, 2, 1, 2], [1, 2, 3, 3], "AABB").weighted_mean is None
