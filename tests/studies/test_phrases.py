import numpy as np
import pandas as pd
from pytest import approx

from azmat.experiment.studies.phrases import study_phrases
from benchmarks.simulation import simulated_study


def study(pairs, pooled):
    return study_phrases(pairs, pooled, [0.001, 0.1, 10], resamples=200, confidence=0.95, seed=0)


def simulate(signal, composers=1):
    return simulated_study(np.random.default_rng(0), 100, signal, composers)


def test_informative_phrases_are_found_and_useless_ones_are_not():
    found = study(*simulate(signal=1, composers=2))
    assert len(found.effects) == 8
    assert (found.effects["low"] > 0).all()
    assert (found.effects["comparisons"] == 4).all()
    r = found.arms.set_index(["composer", "split", "arm"]).sort_index()["r"]["composer 1", "test"]
    assert found.effects["difference"].tail(2).tolist() == approx(
        [r["phrases"] - r["leaves"], r["phrases"] - r["random"]]
    )
    assert (study(*simulate(signal=0, composers=2)).effects["low"] < 0).all()


def test_syntax_gets_no_credit_for_what_random_trees_do_as_well():
    pairs, [(name, table)] = simulate(signal=1)
    table[list(table.filter(like="random."))] = table.filter(like="phrases.").to_numpy()
    effects = study(pairs, [(name, table)]).effects.set_index("contrast")
    assert (effects.loc["phrases", "p"] < 0.01).all()
    assert (effects.loc["syntax", "p"] == 1).all()


def test_no_pair_is_predicted_from_its_own_domains_ratings_or_the_tests():
    pairs, pooled = simulate(signal=1)
    before = study(pairs, pooled).predictions
    test, domain = pairs["split"] == "test", pairs["domain"] == "3"
    after = study(pairs.assign(gold=pairs["gold"].mask(test, -pairs["gold"])), pooled).predictions
    assert after.equals(before)
    after = study(pairs.assign(gold=pairs["gold"].mask(domain, -pairs["gold"])), pooled).predictions
    assert after[domain].to_numpy() == approx(before[domain].to_numpy())
    assert after[~domain].to_numpy() != approx(before[~domain].to_numpy())


def test_one_domain_shuffled_features_and_constant_test_ratings():
    pairs, [(name, table)] = simulate(signal=1)
    pairs = pairs.assign(
        domain="mine",
        a=pairs["pair"].astype(str),
        b=(-1 - pairs["pair"]).astype(str),
        gold=pairs["gold"].mask(pairs["split"] == "test", 3),
    )
    effects = study(pairs, [(name, table.sample(frac=1, random_state=0))]).effects
    assert (effects["low"][effects["split"] == "development"] > 0).all()
    assert effects["difference"][effects["split"] == "test"].isna().all()


def test_pairs_without_phrases_keep_the_leaves_prediction_and_teach_the_phrases_nothing():
    pairs, [(name, table)] = simulate(signal=1)
    lone = pairs["pair"] % 50 == 0
    table["has_phrases"] = ~lone
    before = study(pairs, [(name, table)]).predictions
    assert before[f"{name}/phrases"][lone].equals(before[f"{name}/leaves"][lone])
    table.loc[lone, "phrases.0"] = 1000
    assert study(pairs, [(name, table)]).predictions.equals(before)
    words_only = study(pairs, [(name, table.assign(has_phrases=False))])
    assert (words_only.effects["difference"] == 0).all()


def test_a_handful_of_test_pairs_gets_no_interval():
    gold, leaves, phrases, random = np.random.default_rng(0).normal(size=(4, 66))
    texts = [str(n) for n in range(66)]
    pairs = pd.DataFrame({"pair": range(66), "gold": gold, "a": texts, "b": texts})
    pairs["split"] = ["train"] * 60 + ["test"] * 6
    pairs["domain"] = pairs["dataset"] = [*"xyz" * 20, *"t" * 6]
    table = pd.DataFrame({"pair": range(66), "has_phrases": True, "random.x": random})
    table["leaves.x"], table["phrases.x"] = gold + leaves, gold + phrases
    study = study_phrases(pairs, [("G", table)], [0.1], 200, 0.95, seed=0)
    for found, value in ((study.effects, "difference"), (study.arms, "r")):
        assert found[value].notna().all()
        assert (found["low"].isna() == (found["split"] == "test")).all()
