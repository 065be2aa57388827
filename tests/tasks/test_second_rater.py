"""Agreement with ratings, among raters and with labels, in Python and from a file."""

import json
import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from azmat import AzmatError, evaluate
from azmat.stats.agreement import agreement
from azmat.stats.bootstrap import draw_counts

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.uniform(0, 5, 60)
SCORES, FIRST, SECOND = (TRUTH + RANDOM.normal(0, 0.7, 60) for _ in range(3))
FIRST, SECOND = FIRST.round().clip(0, 5), SECOND.round().clip(0, 5)
PAIRS = [(f"A dog runs {n} miles.", "A dog runs.") for n in range(60)]
MEASURES = {
    "pearson": lambda x, y: np.corrcoef(x, y)[0, 1],
    "mean_error": lambda x, y: np.abs(x - y).mean(),
    "bias": lambda x, y: (x - y).mean(),
    "within_one": lambda x, y: (np.abs(x - y) <= 1).mean(),
    "weighted_kappa": lambda x, y: cohen_kappa_score(
        x.round(), y.round(), labels=range(-3, 9), weights="quadratic"
    ),
}


def test_the_four_figures_by_hand():
    found = evaluate(PAIRS[:4], [0, 1, 4, 5], predictions=[1, 1, 2.2, 4.8])["agreement"]
    assert [found[it] for it in ("mean_error", "bias", "within_one")] == approx([0.75, -0.25, 0.75])
    # 1 - observed / expected squared difference of the rounded values, on the whole scale.
    assert found["weighted_kappa"] == approx(1 - (5 / 4) / (112 / 16))
    assert found["bias_interval"] is None


def test_the_intervals_are_the_libraries_figures_on_the_resamples():
    found = agreement([(SCORES, FIRST)], 30, 1, 0.9)
    counts = np.vstack([it for [it] in draw_counts([np.arange(60)], 30, 1)])[1:].astype(int)
    for name, measure in MEASURES.items():
        values = [measure(SCORES.repeat(it), FIRST.repeat(it)) for it in counts]
        assert found[f"{name}_interval"] == approx(np.quantile(values, [0.05, 0.95]))


def test_kappa_does_not_depend_on_where_the_scale_starts():
    x, y = (SCORES * 2).round() / 2, (TRUTH * 2).round() / 2
    found = [agreement([(x + n, y + n)], 30, 1, 0.9)["weighted_kappa"] for n in (0, 1, -3)]
    assert found == approx([MEASURES["weighted_kappa"](x + 0.1, y + 0.1)] * 3)


def test_many_raters_give_the_weighted_mean_over_their_pairs_in_little_memory():
    random = np.random.default_rng(1)
    ratings = TRUTH + random.normal(size=(50, 60))
    ratings[random.random(ratings.shape) < 0.3] = np.nan
    judges = list(combinations(ratings, 2))
    tracemalloc.start()
    found = agreement(judges, 2000, 1, 0.95)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6  # All resamples of all pairs would take 270 MB.
    shared = [(x[~np.isnan(x + y)], y[~np.isnan(x + y)]) for x, y in judges]
    for name in ("pearson", "mean_error"):
        values = [MEASURES[name](*pair) for pair in shared]
        assert found[name] == approx(np.average(values, weights=[len(x) for x, _ in shared]))
        assert found[f"{name}_interval"][0] < found[name] < found[f"{name}_interval"][1]


def test_raters_are_compared_with_each_other_and_with_the_system(azmat, table):
    second = np.where(np.arange(60) < 50, SECOND, np.nan)
    found = evaluate(PAIRS, pd.DataFrame({"ann": FIRST, "bob": second}), predictions={"x": SCORES})
    assert found["pearson"] == approx(np.corrcoef(SCORES, np.nanmean([FIRST, second], 0))[0, 1])
    raters = found["raters"]
    assert (raters["names"], raters["pairs"]) == (["ann", "bob"], 50)
    kappa = cohen_kappa_score(FIRST[:50], SECOND[:50], weights="quadratic")
    assert raters["between"]["weighted_kappa"] == approx(kappa)
    errors = np.abs(SCORES - [FIRST, SECOND])[:, :50]
    assert raters["systems"]["x"]["mean_error"] == approx(errors.mean())

    rows = ([*pair, *values] for pair, *values in zip(PAIRS, FIRST, second, SCORES, strict=True))
    command = "evaluate", table("a b ann bob x", *rows), "--predictions", "x"
    command += "--rating", "ann", "--rating", "bob"
    assert json.loads(azmat(*command, "--json")) == found
    assert f"{kappa:.3f}" in azmat(*command).split("each other")[1]


def test_labels_get_auc_and_a_threshold(azmat, table):
    labels = TRUTH > 2.5
    found = evaluate(PAIRS, labels, predictions=SCORES)
    assert found["agreement"] is None
    low, high = found["labels"]["auc_interval"]
    assert low < found["labels"]["auc"] == roc_auc_score(labels, SCORES) <= high
    words = np.where(labels, "yes", "no")
    assert evaluate(PAIRS, words, predictions=SCORES) == found
    rows = ([*pair, *values] for pair, *values in zip(PAIRS, words, SCORES, strict=True))
    text = azmat("evaluate", table("a b label x", *rows), "--predictions", "x")
    assert f"{found['labels']['auc']:.3f}" in text.split("AUC")[1]
    apart = evaluate(PAIRS, labels, predictions=1 + 2.0 * labels)["labels"]
    assert (apart["threshold"], apart["cross_validated"]["accuracy"]) == (2, 1)


def test_several_raters_labels_count_by_their_majority():
    ann, bob = FIRST > 2, SECOND > 2
    found = evaluate(PAIRS, {"ann": ann, "bob": bob}, predictions={"x": SCORES})
    agreed = ann == bob
    assert not agreed.all()
    assert found["labels"]["auc"] == roc_auc_score(ann[agreed], SCORES[agreed])
    assert found["raters"]["between"]["weighted_kappa"] == approx(cohen_kappa_score(ann, bob))
    alone = [evaluate(PAIRS, it, predictions=SCORES)["labels"] for it in (ann, bob)]
    kappa = np.mean([it["cross_validated"]["kappa"] for it in alone])
    assert found["raters"]["systems"]["x"]["weighted_kappa"] == approx(kappa)


def test_the_threshold_is_judged_on_pairs_that_did_not_choose_it():
    labels, noise = np.arange(60) % 2 == 0, np.random.default_rng(3).normal(size=60)
    found = evaluate(PAIRS, labels, predictions=noise)["labels"]
    fitted = np.mean((noise >= found["threshold"]) == labels)
    assert found["cross_validated"]["accuracy"] < fitted


def test_a_models_scores_are_mapped_onto_the_ratings_scale(static, rated):
    pairs = rated[["a", "b"]][:30]
    ratings = 1 + 20 * static.score(pairs)
    assert evaluate(pairs, ratings, static)["agreement"]["scales_differ"]
    mapped = evaluate(pairs, ratings, static, scale=(1, 101))["agreement"]
    assert mapped["mean_error"] == approx(0, abs=1e-9) and not mapped["scales_differ"]


def test_constant_or_unshared_ratings_give_no_figure_rather_than_an_error():
    found = evaluate(PAIRS[:12], [[3, None]] * 6 + [[None, 3]] * 6, predictions=[3] * 12)
    assert (found["agreement"]["weighted_kappa"], found["agreement"]["bias"]) == (None, 0)
    assert set(found["raters"]["between"].values()) == {None}
    json.dumps(found, allow_nan=False)


@pytest.mark.parametrize(
    ("ratings", "options", "message"),
    [
        ([1, 2], {}, "3 pairs, but 2 ratings"),
        (["good", 1, 2], {}, "must be numbers"),
        ([None] * 3, {}, "no pair has a rating"),
        ([1, 2, 3], {"scale": (5, 0)}, "the lower one first"),
        ([1, 2, 9], {"scale": (0, 5)}, "item 2: the rating 9 is off the scale"),
        ([1, 2, 3], {"model": [1, 2, 3]}, "predictions="),
    ],
)
def test_bad_arguments(ratings, options, message):
    with pytest.raises(AzmatError, match=message):
        evaluate(PAIRS[:3], ratings, **options)
