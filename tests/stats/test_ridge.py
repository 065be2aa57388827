import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from azmat.stats.correlation import pearson
from azmat.stats.ridge import RidgeFolds

PENALTIES = [0.001, 0.3, 10.0]


@pytest.fixture
def problem():
    random = np.random.default_rng(0)
    features = random.normal(size=(80, 12)) @ random.normal(size=(12, 12))
    target = features[:, 0] + 3 * random.normal(size=80)
    folds = np.arange(80) % 4
    features[:, 1] *= 1e7
    features[:, 2] = 0.1
    features[:, 3] = folds == 0  # constant whenever fold 0 is held out
    return features, target, folds


def test_out_of_fold_matches_scikit_learn(problem):
    features, target, folds = problem
    ours = RidgeFolds(*problem).out_of_fold(PENALTIES)
    for column, penalty in enumerate(PENALTIES):
        for fold in range(4):
            held = folds == fold
            theirs = make_pipeline(StandardScaler(), Ridge(alpha=penalty * 60))
            theirs.fit(features[~held], target[~held])
            assert ours[held, column] == approx(theirs.predict(features[held]), abs=1e-7)


def test_a_groups_mean_rating_teaches_nothing(problem):
    features, target, folds = problem
    plain = RidgeFolds(features, target, groups=folds).fit(0.1)
    shifted = RidgeFolds(features, target + 5 * folds, groups=folds).fit(0.1)
    assert shifted.weights == approx(plain.weights, abs=1e-9)
    assert shifted.predict(features).mean() == approx((target + 5 * folds).mean())


def test_nested_is_tuning_without_the_fold(problem):
    features, target, folds = problem
    ours = RidgeFolds(*problem).nested(PENALTIES, lambda rows, p: pearson(target[rows], p))
    chosen = set()
    for fold in range(4):
        rest = folds != fold
        inner = RidgeFolds(features[rest], target[rest], folds[rest])
        scores = [pearson(target[rest], column) for column in inner.out_of_fold(PENALTIES).T]
        chosen.add(penalty := PENALTIES[np.argmax(scores)])
        assert ours[~rest] == approx(inner.fit(penalty).predict(features[~rest]))
    assert len(chosen) > 1


def test_an_undefined_criterion_takes_the_strongest_penalty(problem):
    assert RidgeFolds(*problem).tune(PENALTIES, lambda rows, p: None) == 10


def test_every_kind_of_prediction_is_clipped(problem):
    free, bounded = RidgeFolds(*problem), RidgeFolds(*problem, bounds=(-1, 2))
    assert free.out_of_fold(PENALTIES).min() < -1
    assert bounded.out_of_fold(PENALTIES) == approx(free.out_of_fold(PENALTIES).clip(-1, 2))
    assert bounded.fit(0.3).predict(problem[0]) == approx(
        free.fit(0.3).predict(problem[0]).clip(-1, 2)
    )
    nested = bounded.nested(PENALTIES, lambda rows, p: pearson(problem[1][rows], p))
    assert (nested.min(), nested.max()) == (-1, 2)
