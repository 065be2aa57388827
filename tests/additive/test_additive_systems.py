"""What both systems promise."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import azmat
from azmat.errors import AzmatError
from azmat.experiment.stages.inputs import minimal_pairs
from azmat.runtime.engine import Engine
from azmat.stats.correlation import pearson
from azmat.systems.model_file import ModelFile
from azmat.systems.system import score_texts

ODD = [
    "A man is playing a guitar.",
    "zzqx",
    "?!",
    "no",
    "I left, she stayed. Why?",
    "=1+2 <script> 😀 北京 \u200b x",
    "9" * 400 + " 1e999 -3.5 ٣",
    " ".join(f"the dog saw cat{n} and" for n in range(100)),
]


def test_held_out_scores_follow_the_ratings(trained, sample):
    assert pearson(sample[0]["gold"], trained[1]) > 0.8


def test_a_sentence_and_itself_score_5(system, prepared):
    texts = [(text, text) for text in ODD] + [("It doesn't work.", "it does not work")]
    assert system.scores(prepared(texts)).tolist() == [5] * len(texts)


def test_scores_are_finite_bounded_and_exactly_symmetric(system):
    sentences = system.prepare(ODD)
    pairs = [(a, b) for a in sentences for b in sentences]
    scores = system.scores(pairs).reshape(len(ODD), -1)
    assert ((scores >= 0) & (scores <= 5)).all()
    assert (scores == scores.T).all()
    assert (scores[0, 1:] < 2).all()


def test_a_saved_model_scores_a_pair_alone_as_in_a_batch(
    trained, system, prepared, sample, folders, tmp_path
):
    trained[0].save(tmp_path / "model.azmat")
    assert (tmp_path / "model.azmat").stat().st_size < 1_000_000
    fresh = Engine(ModelFile.read(tmp_path / "model.azmat"), folders).scorer
    texts = list(zip(sample[0]["a"], sample[0]["b"], strict=True))
    alone = [fresh.scores([tuple(fresh.prepare(pair))])[0] for pair in texts[::7]]
    np.testing.assert_allclose(alone, system.scores(prepared(texts))[::7], atol=1e-5)


def test_swaps_and_negations_score_below_passives(system):
    pairs = minimal_pairs()
    pairs["score"] = score_texts(system, list(zip(pairs["a"], pairs["b"], strict=True)))
    scores = pairs.pivot(index="frame", columns="kind", values="score")
    changed = scores[["role swap", "negation"]].max(axis=1)
    assert (scores["passive"] - changed).min() > 0.3
    assert (scores["paraphrase"] - changed).median() > 0.3


def test_training_on_ratings_without_swaps_does_not_raise_their_scores(trained, system):
    swaps = minimal_pairs().query("kind == 'role swap'")
    texts = list(zip(swaps["a"], swaps["b"], strict=True))
    shipped = azmat.load(trained[0].name).score(texts)
    assert score_texts(system, texts).mean() < shipped.mean() + 0.15


def test_a_role_swap_is_named_as_the_largest_deduction(system, prepared):
    parts = system.contributions(prepared([("The fox bit the hen.", "The hen bit the fox.")]))
    assert parts.iloc[0].idxmin() == "role swap"
    assert parts.loc[0, "negation"] == 0


@pytest.mark.parametrize("step", [1, -1])
def test_links_name_nodes_of_the_trees_as_given(system, prepared, step):
    texts = ("The big dog, sadly, chased a cat.", "A cat was chased by the large dog.")
    [(a, b)] = prepared([texts[::step]])
    comparison = system.compare(a, b)
    a, b = comparison.sentences
    assert comparison.similarities.shape == (len(a.gcg), len(b.gcg))

    def text(sentence, node):
        return " ".join(sentence.words[slice(*sentence.gcg.spans[node])]).strip(" ,.")

    links = {(text(a, i), text(b, j))[::step] for i, j, _ in comparison.alignment}
    assert {("big", "large"), ("chased", "chased"), ("a cat", "A cat")} <= links


@pytest.mark.parametrize("step", [1, -1])
def test_costs_fall_on_the_words_that_differ_or_move(system, step):
    texts = ("Today the fox bit the hen, sadly.", "Today the hen bit the fox.")[::step]
    pair = tuple(system.prepare(texts))
    [account], parts = system.accounts([texts], [pair]), system.contributions([pair]).iloc[0]
    side = account.in_a if step == 1 else ~account.in_a
    costs = dict(zip(account.sentences[::step][0].words, -account.points[side], strict=True))
    assert min(costs["fox"], costs["hen"], costs["sadly"]) > costs["Today"] == costs[","] == 0
    assert account.points.sum() == pytest.approx(parts.sum(), abs=1e-5)


def test_a_prepared_sentence_is_not_encoded_again(system, monkeypatch):
    pair = tuple(system.prepare(["Owls hoot at night.", "Bats fly at dusk."]))
    before = system.scores([pair])
    if system.extractor.encoder:
        monkeypatch.setattr(system.extractor.encoder, "encode", None)
    assert system.scores([pickle.loads(pickle.dumps(pair))]) == before


def test_unknown_words_leave_out_punctuation_and_numbers(system, parser):
    [sentence] = parser.parse(["The zzqx, 48,213.77 qqzzy!"])
    assert system.unknown_words(sentence) == ["zzqx", "qqzzy"]


def test_a_model_of_later_features_is_refused(trained, folders):
    file = replace(trained[0], settings={**trained[0].settings, "features": 99})
    with pytest.raises(AzmatError, match="Upgrade AZMAT"):
        assert Engine(file, folders).scorer
