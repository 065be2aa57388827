from types import SimpleNamespace

import numpy as np
import pandas as pd
from pytest import approx

from azmat.experiment.scores import measure_effects
from benchmarks.simulation import planted_study, run_study, simulated_study


def study(pairs, pooled):
    return SimpleNamespace(**run_study(pairs, pooled, resamples=200, seed=0))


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
    tables = study(pairs, [("G", table)])
    for found, value in ((tables.effects, "difference"), (tables.arms, "r")):
        assert found[value].notna().all()
        assert (found["low"].isna() == (found["split"] == "test")).all()


def test_a_planted_effect_of_roles_is_found_by_the_composer_that_binds_them():
    found = study(*planted_study(np.random.default_rng(0), 300, effect=0.5))
    effects = found.effects.set_index(["composer", "contrast"]).sort_index()
    for contrast in ("phrases", "syntax", "brackets", "labels"):
        assert (effects.loc["role-binding", contrast]["low"] > 0).all()
    assert (found.composers.query("other == 'role-binding'")["high"] < 0).sum() == 4
    without = study(*planted_study(np.random.default_rng(0), 300, effect=0))
    assert (without.effects["low"] < 0).all()


def test_no_pair_is_predicted_from_the_ratings_of_its_family():
    pairs, pooled = planted_study(np.random.default_rng(0), 60, effect=0.5)
    before, family = study(pairs, pooled).predictions, pairs["family"] == 2
    after = study(pairs.assign(gold=pairs["gold"].mask(family, 9)), pooled).predictions
    assert after[family].to_numpy() == approx(before[family].to_numpy())
    assert after[~family].to_numpy() != approx(before[~family].to_numpy())


def test_predictions_from_elsewhere_join_the_tests_of_the_splits_that_they_cover():
    pairs, pooled = simulate(signal=1)
    pairs["part"] = np.resize(["easy", "hard", "other"], len(pairs))
    arms, test = study(pairs, pooled).predictions, pairs["split"] == "test"
    arms["my-net/leaves"] = arms["composer 0/leaves"][test]
    arms["my-net/phrases"] = np.exp(pairs["gold"][test])
    params = {"seed": 0, "statistics": {"resamples": 50, "confidence": 0.95}}
    found = measure_effects(pairs, arms, params, "spearman")
    mine = found["arms"].query("composer == 'my-net' and arm == 'phrases'")
    assert (set(mine["split"]), set(mine["part"])) == ({"test"}, {"all", "easy", "hard"})
    assert mine["r"].tolist() == approx([1, 1, 1])
    assert set(found["effects"].query("split == 'test'")["comparisons"]) == {3}
    assert (found["composers"]["high"] < 0).tolist() == [True] * 3
