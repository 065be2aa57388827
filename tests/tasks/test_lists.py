"""Model.matrix and Model.match, against Model.score."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.sparse import csr_array

import azmat
from azmat.errors import AzmatError
from azmat.model import Model
from azmat.systems.system import Scorer
from azmat.tasks.lists import matching, matrix, shortlist
from azmat.tasks.lists.shortlist import Screen, best_matches

RELEASED = Path(__file__).parents[1] / "released" / "0.1.0"
TEXTS = [
    "The dog chased the cat.",
    "Prices fell sharply in March.",
    "The cat was chased by the dog.",
    "I forgot my passwrod.",
    "Prices  fell sharply in March. ",
    "I forgot my password.",
    "Zebra",
]


def pair_by_pair(model, a, b):
    return model.score(list(product(a, b))).reshape(len(a), len(b))


class Lengths(Scorer):
    """Scores that can be worked out by hand, and a record of the work."""

    def __init__(self, symmetric):
        self.symmetric, self.prepared, self.batches = symmetric, [], []

    def prepare(self, texts):
        self.prepared += texts
        return list(map(len, texts))

    def scores(self, pairs):
        self.batches.append(len(pairs))
        a, b = np.array(pairs, float).T
        return np.where(a + b == 999, np.inf, a + b if self.symmetric else 1000 * a + b)


@pytest.fixture
def lengths(static):
    def make(symmetric):
        model = Model(static._file, static._folders)
        model._engine.scorer = Lengths(symmetric)
        return model

    return make


@pytest.mark.parametrize(
    "name", ["static", "static-1", "contextual", "encoder-cosine", RELEASED / "trained-SUGA.azmat"]
)
def test_any_models_matrix_and_matches_are_its_scores(name, monkeypatch):
    monkeypatch.setattr(matrix, "TILE_SIDE", 4)
    model = azmat.load(name)
    expected = pair_by_pair(model, TEXTS, TEXTS)
    assert model.matrix(TEXTS) == approx(expected, abs=1e-4)
    assert model.matrix(TEXTS[:2], TEXTS[1:]) == approx(expected[:2, 1:], abs=1e-4)
    np.fill_diagonal(expected, -np.inf)
    found = model.match(TEXTS, top=3)["azmat_score"].to_numpy().reshape(-1, 3)
    assert found == approx(-np.sort(-expected)[:, :3], abs=1e-4)
    monkeypatch.setattr(matching, "SHORT_LIST", 0)
    others = [f"Train {number} is late." for number in range(10)]
    assert model.match(TEXTS[:1], [*others, TEXTS[0]], 1)["azmat_match_row"].tolist() == [11]


@pytest.mark.parametrize("symmetric", [True, False])
def test_each_sentence_is_prepared_once_and_symmetry_is_used_if_there_is_any(lengths, symmetric):
    sizes = np.random.default_rng(0).permutation([*range(1, 151), 7, 7, 150])
    model, a = lengths(symmetric), sizes[:, None]
    found = model.matrix(["x" * size for size in sizes], workers=1)
    assert np.array_equal(found, a + sizes if symmetric else 1000 * a + sizes)
    assert len(model._scorer.prepared) == 150
    assert sum(model._scorer.batches) == (150 * 151 // 2 if symmetric else 150 * 150)
    assert max(model._scorer.batches) <= 200  # This scorer has not said that it takes more.


@pytest.mark.parametrize(("height", "width"), [(1, 300), (300, 1), (70, 130), (0, 3), (3, 0)])
def test_tiles_cover_a_matrix_of_any_shape(lengths, height, width):
    a, b = np.arange(1, height + 1), np.arange(1, width + 1)
    found = lengths(False).matrix(["x" * n for n in a], ["y" * n for n in b])
    assert np.array_equal(found, 1000 * a[:, None] + b)


def test_a_score_that_is_not_finite_is_no_score_and_no_match(lengths):
    model, a, b = lengths(True), ["x" * 499], ["x" * 500, "x"]
    assert model.matrix(a, b)[0] == approx([np.nan, 500], nan_ok=True)
    assert model.match(a, b)["azmat_match_row"].tolist() == [2]
    assert model.match(a, b[:1])["azmat_note"].tolist() == [matching.NO_FINITE_SCORE]


def test_unclipped_scores_keep_the_order_below_the_scale(static):
    a = ["Parliament passed the budget on 3 May 2011 after Merkel and Sarkozy spoke for 6 hours."]
    b = ["A kitten", "Two puppies sleep on a red sofa near Rex and 14 toy ducks.", *a]
    raw = [static.explain(a[0], text).raw_score for text in b]
    assert min(raw) < 0
    assert static.matrix(a, b, unclipped=True)[0] == approx(raw, abs=1e-4)
    assert static.matrix(a, b)[0] == approx(np.clip(raw, 0, 5), abs=1e-4)


def test_bad_sentences_keep_their_places(static):
    texts = pd.Series([TEXTS[0], None, TEXTS[2], "a " * 501], list("wxyz")).convert_dtypes()
    with pytest.warns(UserWarning, match="2 of 4 sentences in a; item 1: the sentence is empty"):
        scores = static.matrix(texts)
    assert np.array_equal(np.isfinite(scores), np.outer(*[[True, False, True, False]] * 2))
    with pytest.warns(UserWarning, match="2 of 4"):
        found = static.match(texts.to_frame())
    assert found.index.tolist() == list("wxyz")
    assert found["azmat_match_row"].fillna(0).tolist() == [3, 0, 1, 0]
    assert "501 words" in found["azmat_note"]["z"]


def test_a_sentence_is_not_its_own_match_but_its_duplicate_is(static):
    texts = ["A DOG runs.", "A dog runs.", "It rains.", "A dog runs.", "A dog runs."]
    rows = static.match(texts, top=2)["azmat_match_row"]
    assert [rows[at].tolist() for at in (0, 1, 3, 4)] == [[2, 4], [4, 5], [2, 5], [2, 4]]
    assert len(static.match(texts, top=10**9)) == 5 * 4
    assert static.match(texts, texts, 1)["azmat_match_row"].tolist() == [1, 2, 3, 2, 2]
    assert static.match(texts[:1])["azmat_note"].tolist() == ["there is nothing to match it with"]
    assert static.match([], texts).empty


def test_a_minimum_score_may_leave_no_match(lengths):
    found = lengths(True).match(["x", "x" * 5], ["y", "yy", "yyy"], min_score=7)
    assert found["azmat_score"].tolist() == approx([np.nan, 8, 7], nan_ok=True)
    assert found["azmat_note"].tolist() == ["no candidate scores 7 or more", "", ""]


def test_one_to_one_matches_equal_a_plain_greedy_choice(lengths):
    random = np.random.default_rng(0)
    a, b = random.integers(1, 40, 70), random.integers(1, 40, 60)  # with many repeats
    found = lengths(False).match(["x" * n for n in a], ["y" * n for n in b], one_to_one=True)
    # The longest query takes the longest candidate, and so on.
    expected = 1000 * np.sort(a)[10:] + np.sort(b)
    assert sorted(found["azmat_score"].dropna()) == expected.tolist()
    assert sorted(found["azmat_match_row"].dropna()) == list(range(1, 61))
    assert found["azmat_note"].str.contains("went to").sum() == 10


def test_one_list_is_matched_one_to_one_in_couples(static):
    texts = ["A dog runs.", "Prices fell.", "A dog is running.", "A puppy runs.", "Prices dropped."]
    found = static.match(texts, one_to_one=True, min_score=2.5)
    assert found["azmat_match_row"].fillna(0).tolist() == [3, 5, 1, 0, 2]


@pytest.mark.parametrize("short_list", [2000, 0])
def test_no_match_is_of_the_same_group(static, monkeypatch, short_list):
    monkeypatch.setattr(matching, "SHORT_LIST", short_list)
    others = [f"Train {number} is late." for number in range(200)]
    texts = ["I feel sad.", "I feel sad.", "I feel unhappy.", "I cry.", "I cry.", *others]
    groups = ["PHQ", " phq", "BDI", None, "", *["PHQ"] * 200]
    found = static.match(texts, top=1, groups=groups)["azmat_match_row"]
    assert found[:5].tolist() == [3, 3, 1, 5, 4]
    assert set(found[5:]) <= {3, 4, 5}
    alone = static.match(texts[:1], others, groups=["PHQ"], candidate_groups=groups[5:])
    assert alone["azmat_note"].tolist() == ["no candidate is outside its group"]


def test_a_shortlist_finds_the_best_whatever_the_order_and_the_other_queries(
    static, rated, monkeypatch
):
    queries, candidates = rated["a"][::15].tolist(), [*rated["b"], rated["b"].iloc[0]]
    exact = static.match(queries, candidates, 2)
    monkeypatch.setattr(matching, "SHORT_LIST", 0)
    monkeypatch.setattr(shortlist, "FIRST_ROUND", 16)
    scored, scores = [], matrix.Comparer.scores

    def recorded(self, pairs, quick):
        scored.extend(pairs)
        found = scores(self, pairs, quick)
        assert set(self._prepared) == {text for pair in scored for text in pair}
        return found

    monkeypatch.setattr(matrix.Comparer, "scores", recorded)
    found, together = static.match(queries, candidates, 2), set(scored)
    assert 0 < len(scored) < len(queries) * len(candidates) / 2
    assert np.isclose(found["azmat_score"], exact["azmat_score"], atol=1e-4).mean() > 0.9
    assert found["azmat_score"].tolist() == approx(
        static.score(found[["query", "azmat_match"]]), abs=1e-4
    )
    scored.clear()
    assert static.match(queries, candidates, 2, exact=True).equals(exact)
    assert not scored
    some = static.match(queries[2::-1], candidates[::-1], 2)
    assert set(scored) == {pair for pair in together if pair[0] in queries[:3]}
    assert some["azmat_match"].tolist() == found.loc[[2, 1, 0], "azmat_match"].tolist()


def test_the_shortlist_grows_when_the_screen_says_little():
    random = np.random.default_rng(0)
    screened = np.sort(random.normal(size=(100, 1000)), axis=1)[:, ::-1]
    counts = []
    for noise in (0.05, 0.5):
        truth = screened + noise * random.normal(size=(100, 1000))
        allowed = np.ones(truth.shape, bool)
        found = shortlist.score_in_rounds(lambda *cells, truth=truth: truth[cells], allowed, 16, 5)
        best = np.take_along_axis(found, np.argsort(-truth)[:, :5], 1)
        assert np.isfinite(best).mean() > 0.99
        counts.append(np.isfinite(found).sum() / 100)
    assert counts[0] < 30 < 100 < counts[1] < 500


def test_the_slow_part_of_a_model_scores_only_the_quick_parts_best(lengths, monkeypatch):
    class Reconsidering(Lengths):
        def scores(self, pairs):
            return super().scores(pairs) + np.array([20 * (b == 96) for _, b in pairs])

    monkeypatch.setattr(matching, "SHORT_LIST", 0)
    model = lengths(True)
    model._engine.scorer = slow = Reconsidering(True)
    slow.quick = Lengths(True)
    found = model.match(["x"], ["y" * size for size in range(1, 101)], 2)
    assert found["azmat_score"].tolist() == [117, 101]
    assert (sum(slow.quick.batches), sum(slow.batches)) == (100, 16)


def test_prepared_sentences_are_kept_only_up_to_a_limit(lengths, monkeypatch):
    monkeypatch.setattr(matrix, "BLOCKS_AHEAD", 1)
    monkeypatch.setattr(matrix, "KEPT_BYTES", 0)
    sizes, model = np.arange(1, 141), lengths(True)
    assert np.array_equal(model.matrix(["x" * size for size in sizes]), sizes[:, None] + sizes)
    assert len(model._engine.scorer.prepared) > len(sizes)


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("The physician purchased an automobile.", "A doctor bought a car."),
        ("<p>The <b>oﬃce</b> is open &amp; warm</p>", "The office is open and warm."),
        ("Zzqxplon", "zzqxplons"),
        ("?!", "?!"),
        ("🍕", "🍕 🍕"),
    ],
)
def test_the_screen_sees_past_the_spelling(static, query, wanted):
    others = ["A cat sat.", "Prices fell.", "The p and the b.", "...", "🚗", "The shop is shut."]
    screen = Screen([query, *others, wanted], *map(static._folders.get, ("vectors", "wordnet")))
    [measures] = screen.measures(range(1), slice(1, None))
    assert measures.argmax() == len(others)
    assert np.isfinite(measures).all()


def test_best_matches_equal_a_plain_loop():
    random = np.random.default_rng(0)
    alike = random.integers(256, size=(7, 50), dtype=np.uint8)
    bags = [random.integers(50, size=n) for n in (*random.integers(1, 5, 900), 1500)]
    ends = np.cumsum([0, *map(len, bags)])
    found = best_matches(alike, csr_array((np.ones(ends[-1]), np.concatenate(bags), ends)))
    assert found.tolist() == [[max(row[bag]) for bag in bags] for row in alike]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.matrix(None), "a must be a list"),
        (lambda model: model.matrix("A dog runs."), "not str"),
        (lambda model: model.matrix(TEXTS, {"a"}), "b must be a list"),
        (lambda model: model.matrix([("a", "b")]), "item 0"),
        (lambda model: model.match(pd.DataFrame({"id": [1], "text": ["a"]})), "one column"),
        (lambda model: model.match(TEXTS, top=0), "top must be"),
        (lambda model: model.match(TEXTS, top=2.5), "top must be"),
        (lambda model: model.match(TEXTS, top=2, one_to_one=True), "one for each query"),
        (lambda model: model.match(TEXTS, min_score="3"), "must be a number"),
        (lambda model: model.match(TEXTS, min_score=np.nan), "must be a number"),
        (lambda model: model.match(TEXTS, groups="scale"), "one for each of the queries"),
        (lambda model: model.match(TEXTS, TEXTS, groups=TEXTS), "groups of both"),
        (lambda model: model.matrix(["a"] * 30_000), "30,000 by 30,000 takes 3.6 GB"),
        (lambda model: model.match(["a"] * 30_000, top=1000), "30,000,000 matches"),
    ],
)
def test_wrong_and_outsized_requests_are_refused(static, call, message):
    with pytest.raises(AzmatError, match=re.escape(message)):
        call(static)
