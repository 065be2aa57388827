import json

import numpy as np
import pytest
from pytest import approx
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score

from azmat import AzmatError, SimilarityRegressor, load
from azmat.english.normalisation import normalise_english
from azmat.runtime.engine import CachingParser
from azmat.systems.replica.models import MAX_PAIRS
from azmat.tasks import train as training
from azmat.tasks.train import Options, train
from azmat.trees.parsers.spacy import SpacyParser

STATIC = "--system", "static", "--json"


@pytest.fixture
def some(rated):
    rows = rated.iloc[::3]
    return list(zip(rows["a"], rows["b"], strict=True)), rows["gold"].to_numpy()


def test_training_on_another_scale_only_rescales(azmat, table, some, tmp_path):
    texts, gold = some
    rows = ([*pair, 20 * rating - 50] for pair, rating in zip(texts, gold, strict=True))
    output = tmp_path / "mine.azmat"
    result = json.loads(azmat("train", table("a b rating", *rows), "-o", output, *STATIC))
    assert result["scale"] == approx([20 * gold.min() - 50, 20 * gold.max() - 50])
    assert result["cross_validation"]["pearson"] > 0.5
    plain = train(Options("static"), texts, gold).model.score(texts)
    assert load(output).score(texts) == approx(20 * plain - 50, abs=0.01)


def test_copies_cannot_leak_random_ratings_across_folds(some):
    texts = some[0][:40]
    gold = np.random.default_rng(0).uniform(0, 5, 40)
    copies = [*texts, *(pair[::-1] for pair in texts), *texts]
    trained = train(Options("static", penalty=1e-4), copies, np.tile(gold, 3))
    assert np.corrcoef(gold, trained.model.score(texts))[0, 1] > 0.7
    assert np.corrcoef(gold, trained.held_out[:40])[0, 1] < 0.4


@pytest.mark.parametrize("system", ["static", "entailment"])
def test_a_folds_ratings_have_no_say_in_its_held_out_scores(some, system):
    texts, gold = some[0][:40], some[1][:40]
    groups, options = [str(n % 4) for n in range(40)], Options(system, scale=(0, 5))
    changed = np.where(np.arange(40) % 4 == 0, 5 - gold, gold)
    first, second = (train(options, texts, y, groups=groups).held_out for y in (gold, changed))
    assert first[::4] == approx(second[::4], abs=1e-4)
    assert first[1::4] != approx(second[1::4], abs=0.01)


def test_a_slip_does_not_become_the_top_of_the_scale(azmat, table, some, tmp_path):
    texts, gold = some[0], [*some[1][:-1], 45]
    path = table("a b rating", *([*pair, y] for pair, y in zip(texts, gold, strict=True)))
    error = azmat("train", path, "-o", tmp_path / "m.azmat", status=1)
    assert f"line {len(gold) + 1}: the rating 45 is far" in error
    with pytest.raises(AzmatError, match=f"item {len(gold) - 1}: the rating 45"):
        SimilarityRegressor().fit(texts, gold)


def test_one_reference_sentence_trains_but_cannot_be_cross_validated(some):
    texts, gold = some
    trained = train(Options("static"), [("It rains.", b) for _, b in texts], gold)
    assert trained.held_out is None
    assert np.isfinite(trained.model.score(texts)).all()


def test_suga_on_own_vectors_needs_them_again(azmat, table, some, tmp_path):
    texts, gold = some[0][:15], some[1][:15]
    words = sorted({word.lower() for pair in texts for word in " ".join(pair).split()})
    values = np.random.default_rng(0).normal(size=(len(words), 3))
    own, output = tmp_path / "own.txt", tmp_path / "suga.azmat"
    own.write_text(
        "".join(f"{w} {x} {y} {z}\n" for w, (x, y, z) in zip(words, values, strict=True))
    )
    path = table("a b rating", *([*pair, 100 * y] for pair, y in zip(texts, gold, strict=True)))
    text = azmat("train", path, "-o", output, "--system", "SUGA", "--vectors", own)
    assert "5 folds that share no sentence" in text
    assert "--vectors" in azmat("score", path, "--model", output, status=1)
    # With more features than pairs, every pair lies within epsilon: a fiftieth of the scale.
    assert load(output, vectors=own).score(texts) == approx(100 * gold, abs=12)


def test_too_many_pairs_for_suga_are_refused_before_parsing(monkeypatch):
    monkeypatch.delattr(CachingParser, "__call__")
    with pytest.raises(AzmatError, match="static"):
        train(Options("SUGA"), [("a", "b")] * 2 * MAX_PAIRS, np.arange(2.0 * MAX_PAIRS))


@pytest.mark.parametrize(
    ("ratings", "message"), [([3] * 12, "every rating is 3"), ([1, 2], "at least 10")]
)
def test_unusable_ratings_leave_no_file(azmat, table, tmp_path, ratings, message):
    path = table("a b rating", *([f"cat {n}", f"dog {n}", y] for n, y in enumerate(ratings)))
    assert message in azmat("train", path, "-o", tmp_path / "mine.azmat", status=1)
    assert "will not overwrite" in azmat("train", path, "-o", path, status=1)
    assert list(tmp_path.iterdir()) == [path]


def test_the_regressor_in_a_grid_search_parses_each_sentence_once(some, monkeypatch):
    parsed, parse = [], SpacyParser.parse
    monkeypatch.setattr(SpacyParser, "parse", lambda it, ts: parsed.extend(ts) or parse(it, ts))
    texts, gold = [(f"Well, {a}", f"Well, {b}") for a, b in some[0]], some[1]
    folds = KFold(2, shuffle=True, random_state=0)
    search = GridSearchCV(SimilarityRegressor("static"), {"penalty": [1, 1e6]}, cv=folds).fit(
        texts, gold
    )
    assert search.best_params_ == {"penalty": 1}
    scores = cross_val_score(clone(search.best_estimator_), np.array(texts), gold, cv=folds)
    assert scores.mean() == approx(search.best_score_)
    assert search.best_score_ > 0.2
    assert sorted(parsed) == sorted({normalise_english(text) for pair in texts for text in pair})


def test_the_regressor_refuses_what_it_would_ignore(some):
    with pytest.raises(NotFittedError):
        SimilarityRegressor("static").predict(some[0])
    with pytest.raises(AzmatError, match="static has no C"):
        SimilarityRegressor("static", C=1).fit(*some)
    with pytest.raises(AzmatError, match="static has no entailer"):
        SimilarityRegressor("static", entailer="folder").fit(*some)
    with pytest.raises(AzmatError, match="item 0: it has no rating"):
        SimilarityRegressor("static").fit(some[0], [np.nan, *some[1][1:]])


def test_a_file_that_is_no_model_is_not_replaced(azmat, table, tmp_path):
    other = tmp_path / "more-ratings.csv"
    other.write_text("a,b,gold\n")
    path = table("a b gold", *((f"Dogs run {n}", f"Cats sit {n}", n) for n in range(12)))
    assert "exists and is not a model" in azmat("train", path, "-o", other, status=1)
    assert other.read_text() == "a,b,gold\n"


def test_adapting_keeps_what_the_model_knew_and_says_whether_it_helped(
    azmat, table, rated, static, tmp_path
):
    pairs = list(zip(rated["a"], rated["b"], strict=True))
    few, others, output = pairs[::8], pairs[1::8], tmp_path / "adapted.azmat"
    # Raters who agree with the model, on another scale, have nothing to teach it.
    path = table(
        "a b rating", *([*it, 1 + 20 * y] for it, y in zip(few, static.score(few), strict=True))
    )
    found = json.loads(azmat("train", path, "--from", "static", "-o", output, "--json"))
    assert found["cross_validation"]["others"]["unadapted"]["pearson"] == approx(1)
    assert not found["adaptation"]["helped"]
    assert found["adaptation"]["verdict"].startswith("Adapting has not helped")
    assert load(output).provenance["adapted_from"] == {"name": "static", **static._file.provenance}
    seen = [len(it._file.arrays["seen_pairs"]) for it in (load(output), static)]
    assert seen[0] == seen[1] + len(few)
    expected = (1 + 20 * static.score(others)).clip(*found["scale"])
    assert load(output).score(others) == approx(expected, abs=8)


def test_adapting_to_distances_helps(azmat, table, rated, tmp_path):
    rows = ([a, b, 5 - gold] for a, b, gold, _ in rated[::6].itertuples(index=False))
    text = azmat(
        "train", table("a b rating", *rows), "--from", "static", "-o", tmp_path / "m.azmat"
    )
    assert text.splitlines()[-1].startswith("Adapting helped: r rose by 1.")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--from", "encoder-cosine"], "not a model that --from can adapt"),
        (["--from", "static", "--system", "SUGA"], "cannot become SUGA"),
        (["--folds-by", "who"], "line 3: the column 'who' is empty"),
        (["--folds-by", "a"], "every row has the same 'a'"),
    ],
)
def test_refusals_of_a_start_and_of_folds(azmat, table, tmp_path, flags, message):
    path = table("who a b rating", ["p1", "It rains.", "It pours.", 4], ["", "It rains.", "Go.", 0])
    assert message in azmat("train", path, *flags, "-o", tmp_path / "m.azmat", status=1)


def test_folds_by_participant_give_a_figure_for_one_shared_reference(
    azmat, table, rated, tmp_path, monkeypatch
):
    folds, fit = [], training.systems.fit_system
    monkeypatch.setattr(
        training.systems, "fit_system", lambda *it: folds.append(it[1].folds) or fit(*it)
    )
    rows = ([f"P{n % 3}", rated["a"].iloc[0], b, n % 5] for n, b in enumerate(rated["b"][:18]))
    command = "train", table("who a b rating", *rows), "-o", tmp_path / "m.azmat", *STATIC
    figures = json.loads(azmat(*command, "--folds-by", "who"))["cross_validation"]
    assert (figures["pairs"], figures["folds"]) == (18, 3)
    assert len({(n % 3, fold) for n, fold in enumerate(folds[0])}) == 3


def test_entailment_is_adapted_to_the_users_scale(azmat, table, some, tmp_path):
    texts, gold = some[0][:24], some[1][:24]
    path = table("a b rating", *([*pair, 1 + 20 * y] for pair, y in zip(texts, gold, strict=True)))
    output, start = tmp_path / "mine.azmat", ("--from", "entailment")
    found = json.loads(azmat("train", path, *start, "--scale", 1, 101, "-o", output, "--json"))
    assert (found["system"], found["scale"]) == ("entailment", [1, 101])
    assert found["cross_validation"]["pearson"] > 0.7
    base = "A man is playing a guitar."
    others = base, "A man plays the guitar.", "A man is not playing a guitar."
    same, reworded, denied = load(output).score([(base, other) for other in others])
    assert same == approx(101) and reworded > denied + 10
