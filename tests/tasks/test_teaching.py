"""Marking's parts that need no model: sentences, labels, teaching and review."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score

from azmat import AzmatError
from azmat.tasks.mark.reading import sentence_spans
from azmat.tasks.mark.teaching import (
    Decisions,
    _fit,
    _within_groups,
    agreement,
    read_credits,
    read_labels,
    teach,
    to_review,
)


def test_sentences_are_cut_at_their_ends_and_long_ones_at_a_conjunction():
    long = "we sat " * 10
    text = f' Mr. Ito paid 3.50.He left!\n"Why?" she\nasked\nRain. ... {long}and {long}'
    assert [text[start:end] for start, end in sentence_spans(text)] == [
        *("Mr. Ito paid 3.50.", "He left!", '"Why?"', "she\nasked", "Rain."),
        *(long.strip(), f"and {long}".strip()),
    ]


@pytest.mark.parametrize(
    ("marks", "names", "strays"),
    [
        ("", "contradictory correct incorrect", ""),
        ("Correct incorrect correct maybe", "Correct incorrect", "maybe"),
        ("right wrong Right wrong rigght", "right wrong", "rigght"),
        ("good fair poor", "fair good poor", ""),
        ("a b " * 10 + "c", "a b", "c"),
        ("0 1 1.0 1,5 2 " * 5 + "22 x NA", "0 1 1,5 2", "22 x NA"),
        ("none some none all", "all none some", ""),
    ],
)
def test_labels_are_her_marks_less_the_slips(marks, names, strays):
    labels = read_labels(marks.split(), ())
    assert labels.names == names.split()
    assert np.array(marks.split())[labels.given < 0].tolist() == strays.split()


def test_declared_labels_overrule_the_guess_and_one_label_is_refused():
    assert read_labels([*"ab" * 10, "c", "d"], "abc").given.tolist()[-2:] == [2, -1]
    with pytest.raises(AzmatError, match="there are 1"):
        read_labels(["ok", "ok", ""], ())


def test_credits():
    found = [
        read_credits(mark, 4).tolist() for mark in ("1 3", "2-3; 4", "2.0", "None", "5", "x", "")
    ]
    assert found == [[1, 0, 1, 0], [0, 1, 1, 1], [0, 1, 0, 0], [0] * 4, *[[-1] * 4] * 3]


def test_the_rows_left_unflagged_average_the_accuracy():
    confidence = np.array([0.5, 1.0, 0.85, 0.7, 0.95])
    assert to_review(confidence, 0.9).tolist() == [True, False, False, True, False]
    assert to_review(confidence, 0.7).sum() == 0
    assert to_review(np.array([1, 0.8, 0.8]), 0.89).tolist() == [False, True, True]


def test_agreement_is_cohens_kappa_or_accuracy_with_jeffreys_interval():
    given = np.random.default_rng(0).integers(2, size=60)
    found, rows = np.where(np.arange(60) < 15, 1 - given, given), np.arange(60)
    assert agreement(given, found, rows // 6, "kappa").value == approx(
        cohen_kappa_score(given, found)
    )
    jeffreys = stats.beta(45.5, 15.5).interval(0.95)
    assert agreement(given, found, rows, "accuracy") == approx((0.75, *jeffreys), abs=0.015)


def test_the_regression_is_scikit_learns_where_there_is_no_offset():
    draws = np.random.default_rng(0)
    design, labels = draws.normal(size=(50, 4)), draws.integers(3, size=50)
    expected = LogisticRegression(fit_intercept=False, tol=1e-8).fit(design, labels).coef_.T
    assert _fit(design, 0, labels, np.eye(3)) == approx(expected, abs=2e-3)


def decisions(x, groups):
    """The untaught marker says yes from x = 0."""
    untaught = log_softmax(np.c_[-2 * x, 2 * x], axis=1)
    kernel = lambda a, b: 1 + np.outer(x[a], x[b])  # noqa: E731
    return Decisions(np.arange(len(x)), groups, untaught, np.ones((len(x), 1)), kernel)


def test_the_features_within_groups_give_the_kernel_there_and_nothing_between():
    x, groups = np.arange(7.0), np.array([1, 0, 1, 0, 1, 0, 2])
    features = _within_groups(decisions(x, groups), np.arange(4)).toarray()
    expected = (1 + np.outer(x, x)) * (groups[:, None] == groups) * (groups < 2)
    assert features @ features.T == approx(expected)


def test_teaching_learns_each_groups_strictness_and_reports_it_honestly():
    draws = np.random.default_rng(0)
    x, groups = draws.normal(size=2000), np.arange(2000) % 4
    gold = (x + draws.normal(0, 0.5, 2000) > groups / 1.5 - 1) * 1
    given = np.where(np.arange(2000) < 200, gold, -1)
    logs, lesson = teach(decisions(x, groups), given, np.eye(2), False, "accuracy")
    accuracy = (logs.argmax(axis=1) == gold)[200:].mean()
    assert lesson.helped and lesson.untaught.high < accuracy
    assert lesson.taught.low < accuracy < lesson.taught.high
    assert np.exp(logs.max(axis=1)).mean() == approx(accuracy, abs=0.04)


def test_where_teaching_does_not_help_the_untaught_marks_stand():
    x, groups = np.linspace(-1, 1, 40), np.arange(40) % 2
    given = (x > 0) * 1
    given[[0, 2, 4]] = 1  # Three slips pull their group's boundary away.
    logs, lesson = teach(decisions(x, groups), given, np.eye(2), False, "accuracy")
    assert not lesson.helped and "the untaught marker is used" in str(lesson)
    assert logs.argmax(axis=1).tolist() == (x > 0).tolist()
