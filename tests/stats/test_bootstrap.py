import numpy as np
import pytest
from pytest import approx
from scipy import stats

from azmat.stats.bootstrap import Bootstrap, Estimate, draw_counts
from azmat.stats.correlation import summarise
from benchmarks.simulation import check_bootstrap, draw


@pytest.mark.parametrize("method", ["pearson", "spearman"])
@pytest.mark.parametrize("sizes", [(30, 12, 20), (25,)])
def test_every_resample_matches_the_plain_computation(method, sizes):
    gold, predictions, domains = draw(np.random.default_rng(0), sizes)
    bootstrap = Bootstrap(gold, predictions, domains, resamples=8, seed=3, method=method)
    counts = np.vstack(
        [np.hstack(batch) for batch in draw_counts(list(map(np.arange, sizes)), 8, seed=3)]
    )
    assert len(counts) == 9
    for number, count in enumerate(counts):
        rows = np.repeat(np.arange(len(gold)), count.astype(int))
        plain = summarise(gold[rows], predictions["rival 2"][rows], domains[rows], method)
        assert tuple(plain.sizes.values()) == sizes
        for statistic in ("mean", "weighted_mean", "pooled"):
            ours = bootstrap.replicates("rival 2", statistic)[number]
            assert ours == approx(getattr(plain, statistic))
        assert bootstrap.replicates("rival 2", domain="0")[number] == approx(plain.by_domain["0"])


def test_interval_agrees_with_scipy():
    gold, predictions, _ = draw(np.random.default_rng(1), [200])
    ours = Bootstrap(gold, predictions, resamples=4000).interval("better")
    theirs = stats.bootstrap(
        (gold, predictions["better"]),
        lambda x, y, axis: stats.pearsonr(x, y, axis=axis)[0],
        paired=True,
        method="percentile",
        n_resamples=4000,
        rng=0,
    )
    assert (ours.low, ours.high) == approx(tuple(theirs.confidence_interval), abs=0.005)


def test_correction_widens_the_interval_and_multiplies_p():
    bootstrap = Bootstrap(*draw(np.random.default_rng(2), [300, 300]), resamples=300)
    one, two = (bootstrap.difference("better", "rival 0", comparisons=n) for n in (1, 2))
    assert (two.high - two.low) / (one.high - one.low) == approx(2.2414 / 1.96, abs=1e-3)
    assert two.p == approx(min(1, 2 * one.p))
    assert bootstrap.difference("better", "better") == Estimate(0, 0, 0, 1)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_undefined_is_none_and_spoils_no_other_system(method):
    gold = np.arange(20.0)
    systems = {"flat": np.full(20, 0.1), "gap": np.where(gold == 3, np.nan, gold), "good": gold}
    bootstrap = Bootstrap(gold, systems, resamples=50, method=method)
    assert bootstrap.interval("flat") == bootstrap.interval("gap") == Estimate(None, None, None)
    assert bootstrap.difference("good", "flat").p is None
    assert bootstrap.interval("good").low == approx(1)
    assert Bootstrap([np.nan], {"any": [1]}, method=method).interval("any").value is None


def test_coverage_and_false_positives_by_simulation():
    rates = check_bootstrap((100, 200), trials=300, resamples=200, scale=500)
    for name in ("a weighted mean r", "a pooled r", "a difference"):
        assert 0.90 < rates[f"coverage of {name}"] < 0.985
    assert 0.015 < rates["false positives, one comparison"] < 0.09
    assert rates["false positives, any of ten, corrected"] < 0.08
    assert rates["false positives, any of ten, uncorrected"] > 0.2


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_families_are_drawn_whole(method):
    random = np.random.default_rng(0)
    family = np.repeat(np.arange(12), random.integers(1, 9, 12))
    gold, scores = random.normal(size=(2, len(family))).round(1)
    found = Bootstrap(gold, {"x": scores}, None, 20, 5, method=method, families=family)
    correlate = {"pearson": stats.pearsonr, "spearman": stats.spearmanr}[method]
    expected = []
    for drawn in [range(12), *np.random.default_rng(5).integers(12, size=(20, 12))]:
        rows = np.concatenate([np.flatnonzero(family == it) for it in drawn])
        expected.append(correlate(gold[rows], scores[rows]).statistic)
    assert found.replicates("x") == approx(expected)
    assert found.units == 12
