import json

import numpy as np
import pytest
from pytest import approx


@pytest.fixture
def evaluate(azmat, table):
    """Evaluate columns of numbers beside made-up sentences; give the JSON and the text."""

    def run(*options, **columns):
        rows = zip(*columns.values(), strict=True)
        path = table(
            f"sentence1 sentence2 {' '.join(columns)}",
            *(
                [f"A dog runs {n}", "It runs" + " far" * (n % 2), *row]
                for n, row in enumerate(rows)
            ),
        )
        arguments = "evaluate", path, "--predictions", "mine", *options
        return json.loads(azmat(*arguments, "--json")), azmat(*arguments)

    return run


def test_three_different_means_are_each_labelled(evaluate):
    result, text = evaluate(gold=[0, 1, 2, 3, 4], mine=[0, 1, 2, 4, 3], domain="AAABB")
    assert result["pearson"] == approx(0.9)
    assert result["mean"]["pearson"] == approx(0)
    assert result["weighted_mean"]["pearson"] == approx(0.2)
    assert result["domains"]["B"]["pearson"] == approx(-1)
    lines = [line.split() for line in text.splitlines()]
    assert ["mean", "of", "domains", "0.000", "0.000"] in lines
    assert ["weighted", "mean,", "by", "size", "0.200", "0.200"] in lines
    assert ["mine", "0.900", "0.900"] in lines


def test_pearson_is_not_spearman_and_three_pairs_get_no_interval(evaluate):
    result, _ = evaluate(gold=[1, 2, 3], mine=[1, 2, 10])
    assert (result["pearson"], result["spearman"]) == approx((0.912, 1), abs=5e-4)
    assert result["pearson_interval"] is None


@pytest.mark.parametrize(
    ("gold", "mine", "reason"),
    [([3, 3, 3], [1, 2, 3], "every rating is 3"), ([1, 2, 3], [2, 2, 2], "every prediction is 2")],
)
def test_constant_columns_are_undefined_with_the_reason(evaluate, gold, mine, reason):
    result, text = evaluate(gold=gold, mine=mine)
    assert (result["pearson"], result["spearman"], result["undefined"]) == (None, None, reason)
    assert f"Undefined: {reason}" in text


def test_two_systems_get_a_paired_test_on_the_pairs_that_both_scored(evaluate):
    gold, shared, own = np.random.default_rng(0).normal(size=(3, 200))
    mine, theirs = gold + shared, gold + shared + 0.5 * own
    result, _ = evaluate("--predictions", "theirs", gold=gold, mine=mine, theirs=["", *theirs[1:]])
    assert (result["pairs"], result["unscored"]) == (199, 1)
    first, second = np.corrcoef([gold[1:], mine[1:], theirs[1:]])[0, 1:]
    test = result["comparisons"][0]
    assert (test["second"], test["difference"]) == ("theirs", approx(first - second))
    # Their own intervals overlap, so only pairing can tell the two apart.
    assert result["pearson_interval"][0] < result["others"]["theirs"]["pearson_interval"][1]
    assert test["interval"][0] > 0 and test["p"] < 0.05


def test_many_tiny_domains_do_not_narrow_the_pooled_interval(evaluate):
    gold, noise = np.random.default_rng(0).normal(size=(2, 30))
    plain, _ = evaluate(gold=gold, mine=gold + noise)
    split, text = evaluate(gold=gold, mine=gold + noise, domain=[f"d\x1b{n}" for n in range(30)])
    assert split["pearson_interval"] == approx(plain["pearson_interval"])
    assert "\x1b" not in text


def test_token_cosine_is_a_baseline(azmat, table):
    rows = [("a b", "a b", 1, 3), ("a b", "a c", 0.5, 1), ("a b", "c d", 0, 2)]
    path = table("sentence1 sentence2 gold mine", *rows)
    result = json.loads(azmat("evaluate", path, "--predictions", "mine", "--json"))
    assert result["baselines"]["token-cosine"]["pearson"] == approx(1)


def test_bad_predictions_are_reported_together(azmat, table):
    path = table("a b gold mine", ("Go", "Stay", 1, "high"), ("Up", "Down", 2, "low"))
    error = azmat("evaluate", path, "--predictions", "mine", status=1)
    assert "line 2: 'high'" in error and "line 3: 'low'" in error


def test_pairs_seen_in_training_are_flagged_even_swapped(azmat, table, rated, model_path):
    seen = rated.iloc[0]
    rows = (seen["b"], seen["a"], 0), ("Owls hoot", "Owls are hooting", 5), ("Tea", "A bus", 0)
    arguments = "evaluate", table("a b gold", *rows), "--model", model_path
    result = json.loads(azmat(*arguments, "--json"))
    overlap = result["seen_in_training"]
    assert (result["pairs"], overlap["pairs"], overlap["without"]["pairs"]) == (3, 1, 2)
    assert overlap["without"]["pearson"] == approx(1) != result["pearson"]
    assert "1 pair also occurred in the model's training data" in azmat(*arguments)


def test_the_output_of_score_can_be_evaluated_despite_its_unscored_rows(azmat, table, model_path):
    rows = ("Owls hoot", "Owls are hooting", 5), ("Hello", "", 2), ("Tea", "A bus", 0)
    path = table("a b gold", *rows, ("#REF!", "A bus", 1))
    assert "line 3: the second sentence is empty" in azmat("evaluate", path, status=1)
    scored = path.with_name("scored.csv")
    azmat("score", path, "--model", model_path, "-o", scored)
    for system in (("--predictions", "azmat_score"), ("--model", model_path)):
        result = json.loads(azmat("evaluate", scored, *system, "--json"))
        assert (result["pairs"], result["unscored"], result["pearson"]) == (2, 2, approx(1))


def test_a_tables_cells_stand_under_their_headings(evaluate):
    _, text = evaluate(gold=[0, 1, 2, 3, 4] * 3, mine=[0, 1, 2, 4, 3] * 3)
    [heading, row, *_] = text[text.index("Paired tests") :].splitlines()
    assert row.index("+") == heading.index("Difference") and row.index("]  p ") > row.index("+")
