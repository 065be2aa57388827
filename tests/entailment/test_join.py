"""The join's fit, on made-up verdicts, and training through the public interface."""

import numpy as np
import pytest

import azmat
from azmat.datasets.sample import SAMPLE
from azmat.datasets.semeval import read_semeval
from azmat.systems.additive.features import DIFFERENT, Ratings
from azmat.systems.entailment.join import Basis, Join, PairVerdicts, columns, fit_join

PAIRS, WIDTH = 2000, 3
NO_TRIPLES = np.empty((0, 2), int)
# Entailment gives back 0.4 and 0.2 of the loss, and contradiction takes 0.5 and 0.3.
TRUTH = Join([], np.array([-0.3, 0, 0, 0.4, 0.2, 0, 0, -0.5, -0.3, *[0] * 2 * WIDTH]))


@pytest.fixture
def made_up():
    random = np.random.default_rng(0)
    score = random.uniform(1, 4, PAIRS)
    basis = Basis({}, {DIFFERENT: np.ones(PAIRS)}, score, np.zeros(PAIRS))
    logits, states = random.normal(0, 4, (PAIRS, 2, 3)), random.normal(size=(PAIRS, WIDTH))
    verdicts = PairVerdicts(np.ones(PAIRS), logits, np.ones((PAIRS, 2), bool), states)
    change = columns(basis, verdicts, [], np.arange(PAIRS)) @ TRUTH.weights
    ratings = Ratings(score + change, np.ones(PAIRS), np.zeros(PAIRS, int))
    return basis, verdicts, ratings


def test_a_worked_example():
    """Both ways, entailment and contradiction have one half each."""
    basis = Basis({}, {DIFFERENT: np.ones(1)}, np.array([3.0]), np.zeros(1))
    logits = np.array([[[0, -1e3, 0]] * 2])
    verdicts = PairVerdicts(np.array([0.5]), logits, np.ones((1, 2), bool), np.ones((1, WIDTH)))
    expected = 0.5 * (-0.3 + 0.5 * 0.6 * (5 - 3) - 0.5 * 0.8 * (3 - 2))
    assert TRUTH.change(basis, verdicts) == pytest.approx([expected / 2])  # It is a loss below 3.


def test_the_fit_finds_the_weights_that_made_the_ratings(made_up):
    join = fit_join(*made_up, NO_TRIPLES, start=None)
    np.testing.assert_allclose(join.weights, TRUTH.weights, atol=0.02)


def test_triples_move_the_order_of_pairs_that_the_ratings_tie(made_up):
    basis, verdicts, ratings = made_up
    triples = np.arange(200).reshape(-1, 2)
    verdicts.states[triples, 0] = 2, -2
    unrated = Ratings(ratings.values, 1.0 * (np.arange(PAIRS) >= 200), ratings.groups)
    scores = basis.score + fit_join(basis, verdicts, unrated, triples, None).change(basis, verdicts)
    before, after = (np.mean(s[triples[:, 0]] > s[triples[:, 1]]) for s in (ratings.values, scores))
    assert before < 0.6 < 0.7 < after


def test_training_on_a_few_ratings_keeps_what_they_say_nothing_of(tmp_path):
    rated = read_semeval(SAMPLE).query("split == 'train'").iloc[::4]
    regressor = azmat.SimilarityRegressor(system="entailment", penalty=0.01)
    regressor.fit(rated[["a", "b"]], 1 + rated["gold"] * 6 / 5)
    regressor.model_.save(tmp_path / "mine.azmat")
    base = "The shop sells fresh bread."
    others = base, "You can buy fresh bread at the store.", "The shop does not sell fresh bread."
    pairs = [(base, other) for other in others]
    same, paraphrase, denial = scores = azmat.load(tmp_path / "mine.azmat").score(pairs)
    assert same == pytest.approx(1 + rated["gold"].max() * 6 / 5)
    assert paraphrase > denial + 1
    np.testing.assert_allclose(regressor.predict(pairs), scores)
