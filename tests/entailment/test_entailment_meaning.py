"""What the shipped model makes of changes of meaning. All examples are model-written."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from azmat.datasets.structure import read_near_copies
from azmat.tasks.explain.explaining import account_for

TRIPLES = json.loads(Path(__file__).with_name("triples.json").read_text(encoding="utf-8"))
DENIALS = [
    ("A man is playing a guitar.", "A guy strums a guitar.", "A man is not playing a guitar."),
    ("The soup is hot.", "The broth is very warm.", "The soup is not hot."),
    ("She owns a car.", "A vehicle belongs to her.", "She does not own a car."),
    ("The baby slept.", "The infant was asleep.", "The baby did not sleep."),
    ("He can speak French.", "He knows the French language.", "He cannot speak French."),
    ("The plan worked.", "The scheme was a success.", "The plan didn't work."),
    ("I like this song.", "I am fond of this tune.", "I don't like this song."),
    ("The river froze.", "The stream turned to ice.", "The river never froze."),
    ("They found the key.", "The key was located by them.", "They did not find the key."),
    ("Smoking is allowed here.", "You may smoke in this place.", "Smoking is not allowed here."),
]


def wins(model, triples):
    scores = model.score([(base, other) for base, *others in triples for other in others])
    return scores[::2] > scores[1::2]


def test_no_example_here_is_trained_on():
    trained = set(read_near_copies()["a"])
    assert not trained & {*(t["base"] for t in TRIPLES), *(base for base, *_ in DENIALS)}


def test_a_paraphrase_beats_a_denial(model):
    assert wins(model, DENIALS).all()


def test_nine_paraphrases_in_ten_beat_their_near_copy(model):
    triples = [(t["base"], t["near"], t["far"]) for t in TRIPLES if t["by"] == "score"]
    assert wins(model, triples).mean() >= 0.9


@pytest.mark.parametrize(
    "triple", [t for t in TRIPLES if t["by"] == "coverage"], ids=lambda t: t["far"]
)
def test_an_idea_is_covered_only_where_it_is_asserted(model, triple):
    near, far = (model.explain(triple["base"], triple[key]).a_covered for key in ("near", "far"))
    assert near >= 0.5 > far


@pytest.mark.parametrize(
    ("a", "b", "is_covered"),
    [
        (
            "It could have been much colder",
            "The trip was not pleasant, but it could have been much colder",
            True,
        ),
        (
            "He got me a cup of tea",
            "He took me to the kitchen, asked what was wrong and handed me a cup of tea",
            True,
        ),
        ("Someone had spotted me", "I spotted the conductor", False),
        ("The fisherman lost his boat.", "The fisherman painted his boat.", False),
        ("The girl moved her bicycle.", "The girl cleaned her bicycle.", False),
        ("He cooked the egg.", "He fried the egg.", True),
        ("We stay home.", "We stay home unless it rains.", False),
        ("The switch is closed.", "If the switch is closed, the bulb lights.", False),
        ("The bulb lights.", "The bulb lights even if the switch is open.", True),
        ("The bulb lights.", "The bulb lights, and if you touch it you get burnt.", True),
        ("The child frightened the horse", "The child was frightened by the horse", False),
        (
            "The heart pumps blood to the lungs and brain",
            "The heart pumps blood to the lungs",
            True,
        ),
    ],
)
def test_coverage_follows_the_verdict(model, a, b, is_covered):
    assert (model.explain(a, b).a_covered >= 0.5) == is_covered


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("I started to feel better", "I started to feel sick"),
        ("The speed goes up", "The speed goes down"),
        ("You must leave.", "You may leave."),
        ("The lamp went out because the wire broke", "The wire broke because the lamp went out"),
        ("We ordered soup instead of salad.", "We ordered salad instead of soup."),
    ],
)
def test_a_conflict_is_named(model, a, b):
    why = model.explain(a, b)
    assert "In conflict" in str(why)
    assert why.a_covered < 0.5


def test_a_contradiction_falls_on_the_words_in_conflict(model):
    a, b = "The meeting was in the morning and lasted an hour.", "The meeting was at night."
    [(account, _)] = account_for(model._scorer, [(a, b)])
    charged = account.shares["contradiction"] != 0
    assert (charged == (account.conflicts == "contradiction")).all()
    assert a[slice(*account.spans[charged][0])] == "morning" and charged.sum() == 2


def test_points_are_given_back_only_where_they_were_taken(model):
    why = model.explain("She lent him the book.", "She borrowed the book from him.")
    assert {part.name: part.value for part in why.contributions}["entailment"] > 0
    assert max(link.points for link in why.chunks) <= 0


def test_unrelated_sentences_are_in_no_conflict(model):
    assert "In conflict" not in str(model.explain("A dog runs in a park.", "Prices fell in May."))


@pytest.mark.parametrize(
    ("a", "b", "changed"),
    [
        ("The keys are under the newspaper.", "The keys are on the newspaper.", "under"),
        ("The old fisherman lost his boat.", "The old fisherman painted his boat.", "lost"),
        ("A man is playing a guitar.", "A man is not playing a guitar.", "playing"),
    ],
)
def test_the_loss_falls_where_the_sentences_differ(model, a, b, changed):
    why = model.explain(a, b)
    [there] = [link for link in why.chunks if link.a and changed in a[slice(*link.a)]]
    assert there.points < 0.85 * (why.raw_score - 5) < 0
    assert why.intercept + sum(part.value for part in why.contributions) == pytest.approx(
        why.raw_score
    )
    assert why.score == pytest.approx(model.score([(a, b)])[0])


def test_it_is_a_score(model):
    texts = [text for triple in DENIALS[:4] for text in triple]
    matrix = model.matrix(texts)
    pairs = [(a, b) for a in texts for b in texts]
    scores = model.score(pairs).reshape(matrix.shape)
    np.testing.assert_allclose(scores, matrix, atol=1e-5)
    np.testing.assert_allclose(scores, scores.T, atol=1e-9)
    assert (np.diag(scores) == 5).all()
    assert scores[~np.eye(len(texts), dtype=bool)].max() < 5
    assert model.score([pairs[2]])[0] == pytest.approx(scores[0, 2], abs=1e-5)


def test_a_copy_scores_alike_and_shares_the_open_networks(model):
    first, second = (pickle.loads(pickle.dumps(model)) for _ in range(2))
    assert first.score([DENIALS[0][:2]]) == pytest.approx(model.score([DENIALS[0][:2]]))
    assert first._scorer.entailer is second._scorer.entailer


def test_unrelated_pairs_cost_no_pass(model, monkeypatch):
    entailer, asked = model._scorer.entailer, []
    judge = entailer.judge
    monkeypatch.setattr(entailer, "judge", lambda pairs: asked.extend(pairs) or judge(pairs))
    model.score(
        [("A dog runs.", "Prices fell in May."), ("It rains.", "It rains."), DENIALS[3][:2]]
    )
    assert sorted(asked) == [DENIALS[3][:2], DENIALS[3][1::-1]]


def test_a_denial_at_the_end_of_a_long_text_counts(model):
    start = " ".join(f"Guest number {n} ordered a cup of tea." for n in range(30))
    ends = (
        "The cook closed the kitchen.",
        "The cook shut the kitchen.",
        "The cook did not close the kitchen.",
    )
    assert wins(model, [[f"{start} {end}" for end in ends]]).all()
