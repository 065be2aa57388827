import pytest

from azmat.datasets.semeval import fetch_semeval, read_semeval
from azmat.stats.correlation import summarise
from azmat.systems.baselines import token_cosine
from azmat.systems.replica.models import SURFACE_NAMES, overlap, surface_features
from tests.compose.made_up import sentence


def features(a, b):
    return dict(zip(SURFACE_NAMES, surface_features([(sentence(a), sentence(b))])[0], strict=True))


def test_an_ngram_matches_only_once():
    assert overlap(["a", "a", "a", "b"], ["a", "b"], 1) == pytest.approx((1 / 2, 1, 2 / 3))
    assert overlap(["a", "a", "a", "b"], ["a", "b"], 2) == pytest.approx((1 / 3, 1, 1 / 2))


def test_stems_match_where_words_do_not():
    found = features("The dogs barked .", "the dog barks loudly")
    assert len(found) == 18
    assert found["word_1gram_precision"] == pytest.approx(1 / 3)
    assert found["word_2gram_f"] == 0
    assert found["stem_1gram_recall"] == 3 / 4
    assert found["stem_3gram_f"] == pytest.approx(2 / 3)


def test_punctuation_alone_overlaps_with_nothing():
    assert not any(features("?!", "...").values())


def test_token_cosine_is_on_case_sensitive_sets():
    assert token_cosine("The cat cat sat .", "the cat .") == pytest.approx(2 / 12**0.5)
    assert token_cosine("", "cat") == 0


def test_token_cosine_gives_the_official_baseline(shared):
    pairs = read_semeval(fetch_semeval()).query("split == 'test'")
    scores = list(map(token_cosine, pairs["a"], pairs["b"]))
    summary = summarise(pairs["gold"], scores, pairs["domain"])
    published = [0.4453, 0.6647, 0.6517, 0.5312, 0.6039]
    assert [round(r, 4) for r in summary.by_domain.values()] == published
    assert round(summary.weighted_mean, 4) == 0.5871
