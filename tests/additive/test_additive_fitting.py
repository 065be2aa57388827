from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import lsq_linear

from azmat.runtime.locate import PRETRAINED
from azmat.stats.correlation import pearson
from azmat.systems.additive import system as additive_fitting
from azmat.systems.additive.conflict_model import SignTable, fit_conflict_model
from azmat.systems.additive.features import (
    BETWEEN_GROUPS,
    DIFFERENT,
    Features,
    Ratings,
    concatenate,
)
from azmat.systems.additive.formula import Formula, _least_squares, fit_curves
from azmat.systems.additive.lexicon import PRIORS
from azmat.systems.additive.system import Start, fit_additive
from azmat.systems.additive.word_model import WordTable, f_and_gradient
from azmat.systems.model_file import ModelFile

SWAP = ("The company hired the repairman.", "The repairman hired the company.")
PASSIVES = [("The fox bit the hen.", "The hen was bitten by the fox.")] * 6


@pytest.fixture(scope="module")
def features(sample, extractor):
    return concatenate(list(extractor.batches(sample[1])))


@pytest.fixture(scope="module")
def gold(sample):
    return sample[0]["gold"].to_numpy()


def fit(
    features, gold, bounds=(0, 5), domains=None, start=None, purpose="ratings", penalties=(0.01,)
):
    chunks = features if isinstance(features, list) else [features]
    pairs = pd.DataFrame({"gold": gold, "domain": domains or "", "purpose": purpose})
    pairs["dataset"], folds = pairs["domain"], np.arange(len(gold)) % 3
    return fit_additive(lambda: chunks, pairs, folds, penalties, bounds, start or Start())


def test_the_word_models_gradient(features):
    evidence = WordTable(features)
    prior = [PRIORS["words"].get(name, 0) for name in evidence.names]
    start = prior + np.random.default_rng(0).normal(0, 0.2, len(evidence.names))
    numeric = [
        (f_and_gradient(evidence, start + step)[0] - f_and_gradient(evidence, start - step)[0])
        / 0.02
        for step in 0.01 * np.eye(len(start))
    ]
    np.testing.assert_allclose(f_and_gradient(evidence, start)[1].T, numeric, atol=2e-4)


def test_signed_least_squares_agrees_with_scipy():
    random = np.random.default_rng(1)
    x, y, unsigned = random.normal(size=(40, 12)), random.normal(size=40), np.arange(12) < 5
    expected = lsq_linear(x, y, (np.where(unsigned, -np.inf, 0), np.inf), method="bvls").x
    assert expected.min() < 0 and (expected == 0).any()
    np.testing.assert_allclose(_least_squares(x.T @ x, x.T @ y, unsigned), expected, atol=1e-9)


def test_centring_is_generalised_least_squares_with_random_intercepts():
    x, groups = np.random.default_rng(2).normal(size=9), np.array([0, 0, 0, 0, 0, 1, 1, 1, 2])
    covariance = np.eye(9) + (groups[:, None] == groups) / BETWEEN_GROUPS
    centred, x = Ratings(x, np.ones(9), groups).centre(x), x - x.mean()
    assert centred @ centred == pytest.approx(x @ np.linalg.solve(covariance, x))


def test_curves_recover_a_bend_and_never_reward_a_difference():
    bent, wrong_way = np.random.default_rng(3).uniform(size=(2, 20_000))
    values = 4 - 4 * (bent - 0.5).clip(0) + wrong_way
    measures = {DIFFERENT: np.ones(20_000), "bent": bent, "wrong way": wrong_way}
    [curves] = fit_curves(measures, Ratings(values, np.ones(20_000), np.zeros(20_000, int)), [1e-6])
    np.testing.assert_allclose(curves.points["bent"][1], [0, 0, 0, 1, 2], atol=0.07)
    assert max(curves.points["wrong way"][1]) < 0.01


def test_held_out_scores_do_not_depend_on_their_own_folds_ratings(features, gold):
    first_fold = np.arange(len(gold)) % 3 == 0
    before, after = (
        fit(features, ratings, penalties=[1e-4, 1, 100])
        for ratings in (gold, np.where(first_fold, 5 - gold, gold))
    )
    assert before.penalty != after.penalty
    np.testing.assert_allclose(before.held_out[first_fold], after.held_out[first_fold], atol=1e-9)
    scores = before.formulas[0].predict(features)
    np.testing.assert_allclose(before.held_out[first_fold], scores[first_fold], atol=1e-5)
    assert np.abs(before.held_out - after.held_out).max() > 1


@pytest.mark.parametrize(("bottom", "top"), [(100, 700), (-1e-3, 1e-3), (1, 0)])
def test_any_scale_gives_the_same_model_even_one_of_distances(features, gold, bottom, top):
    scaled = fit(features, bottom + (top - bottom) * gold / 5, (min(bottom, top), max(bottom, top)))
    scores = 5 * (scaled.formula.predict(features) - bottom) / (top - bottom)
    np.testing.assert_allclose(scores, fit(features, gold).formula.predict(features), atol=1e-3)


@pytest.mark.parametrize("own_domains", [False, True])
def test_twenty_pairs_are_enough(features, gold, own_domains):
    few = np.isin(np.arange(len(gold)), np.linspace(0, len(gold) - 1, 20).astype(int))
    domains = list("abcdefghijklmnopqrst") if own_domains else None
    scores = fit(features.select(few), gold[few], domains=domains).formula.predict(features)
    assert pearson(gold[~few], scores[~few]) > 0.75


def test_the_word_model_may_learn_from_a_sample_of_chunks(features, gold, monkeypatch):
    monkeypatch.setattr(additive_fitting, "MOST_PAIRS", 30)
    pair = np.arange(len(gold))
    chunks = [features.select(pair // 7 == part) for part in np.unique(pair // 7)]
    chunked = fit(chunks, gold)
    np.testing.assert_allclose(chunked.held_out, fit(features, gold).held_out, atol=1e-9)
    assert pearson(gold, chunked.held_out) > 0.8


def test_one_pair_rated_many_times_gets_its_mean_rating(sample, extractor):
    copies = concatenate(list(extractor.batches([sample[1][3]] * 12)))
    scores = fit(copies, np.tile([1.0, 3.0], 6)).formula.predict(copies)
    np.testing.assert_allclose(scores, 2, atol=1e-3)


@pytest.mark.parametrize("are_labels", [False, True])
def test_conflicts_are_recovered_and_never_reward(are_labels):
    random, size = np.random.default_rng(4), 20_000
    real, helpful, scale = random.uniform(size=(3, 2 * size)) < [[0.2], [0.2], [0.5]]
    columns = {"sign.real": real * 1.0, "sign.helpful": helpful * 1.0, "scale.it": scale * 1.0}
    table = SignTable(Features(np.ones(2 * size, int), columns, {}))
    scores, groups = random.uniform(3, 4.5, size), np.arange(size) % 2
    conflict = (0.3 * real * np.exp(0.5 * scale) - 0.05 * helpful).reshape(-1, 2).sum(axis=1)
    values = (scores + 0.4 * groups) / (1 + conflict)
    if are_labels:
        values = 5.0 * (random.logistic(size=size) < 2 * (values - 3.5))
    rated, labelled = (
        Ratings(values, np.full(size, 1.0 * it), groups) for it in (not are_labels, are_labels)
    )
    found = fit_conflict_model(table, scores, rated, labelled, None).coefficients
    assert found["sign.helpful"] == 0
    assert found["sign.real"] == pytest.approx(0.3, abs=0.1 if are_labels else 0.03)
    assert (
        found["scale.it"] > 0.1 if are_labels else found["scale.it"] == pytest.approx(0.5, abs=0.05)
    )


def test_pairs_that_teach_structure_set_what_a_swap_costs(sample, extractor, parse_pairs, gold):
    nouns = ["fox", "hen", "cook", "judge", "nurse", "pilot"]
    swaps = [(f"The {a} saw the {b}.", f"The {b} saw the {a}.") for a, b in combinations(nouns, 2)]
    features = concatenate(list(extractor.batches(sample[1] + parse_pairs(swaps + PASSIVES))))
    purpose = ["ratings"] * len(gold) + ["structure"] * (len(swaps) + len(PASSIVES))
    found = [
        fit(
            features,
            np.r_[gold, np.linspace(0, 0.1, len(swaps)) + rating, [4.6] * len(PASSIVES)],
            purpose=purpose,
        )
        .held_out[len(gold) : -len(PASSIVES)]
        .mean()
        for rating in (1.5, 3.5)
    ]
    np.testing.assert_allclose(found, [1.5, 3.5], atol=0.4)


def test_an_adapted_model_keeps_its_ranking_and_takes_the_new_scale(features, gold):
    shipped = Formula.from_settings(ModelFile.read(PRETRAINED / "static.azmat").settings)
    before, few = shipped.predict(features), np.arange(len(gold)) % 4 == 0
    lenient = 40 + 12 * before
    start = Start(shipped.words, shipped.curves, shipped.conflicts)
    after = fit(features.select(few), lenient[few], (0, 100), start=start).formula.predict(features)
    assert pearson(before, after) > 0.97
    assert np.abs(after - lenient).mean() < 2.5


@pytest.mark.parametrize("adapts", [False, True])
def test_a_few_misparses_among_many_ratings_leave_the_cost_of_a_swap(
    features, gold, extractor, parse_pairs, adapts
):
    shipped = Formula.from_settings(ModelFile.read(PRETRAINED / "static.azmat").settings)
    swap = concatenate(list(extractor.batches(parse_pairs([SWAP]))))
    # One pair in 300 has every sign of a swap, and is rated as a paraphrase.
    copies = 3000 // len(gold)
    many = concatenate([features] * copies + [swap] * 10)
    start = Start(*[shipped.words, shipped.curves] * adapts, conflicts=shipped.conflicts)
    trained = fit(many, np.r_[np.tile(gold, copies), [4.5] * 10], start=start).formula
    assert trained.predict(swap) == pytest.approx(shipped.predict(swap), abs=0.25)


def test_ratings_of_many_swaps_do_change_their_cost(features, gold, extractor, parse_pairs):
    shipped = Formula.from_settings(ModelFile.read(PRETRAINED / "static.azmat").settings)
    swap = concatenate(list(extractor.batches(parse_pairs([SWAP]))))
    many, start = concatenate([features] + [swap] * 60), Start(conflicts=shipped.conflicts)
    assert fit(many, np.r_[gold, [4.0] * 60], start=start).formula.predict(swap) > 3
