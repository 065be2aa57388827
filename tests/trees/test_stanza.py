"""The real Stanza library, with a tiny pipeline in place of its pretrained models."""

import json
import shutil
import socket
import sys

import pytest

from azmat.errors import AzmatError
from azmat.trees.parsers import open_parser
from azmat.trees.parsers import stanza as stanza_models
from azmat.trees.sentence import Sentence
from azmat.trees.treebanks import to_brackets
from tests.trees.helpers import assert_well_formed
from tests.trees.tiny_stanza import tiny_stanza


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    pytest.importorskip("stanza")
    return tiny_stanza(tmp_path_factory)


@pytest.fixture(scope="module")
def stanza_parser(folder):
    return open_parser(folder)


def test_both_trees_come_from_stanza(stanza_parser):
    (parsed,) = stanza_parser.parse(["The man doesn't like birds."])
    assert parsed.dependencies.scheme == "ud"
    assert to_brackets(parsed, "phrase") == (
        "(S (S (NP (DT The) (NN man)) (VP (VBZ does) (VP (RB n't) (VP (VB like) (NNS birds))))) "
        "(. .))"
    )
    assert to_brackets(parsed, "gcg") == (
        "(S (S (N-lA (N-b{N-aD} The) (N-aD-lA man)) (V-aN (V-aN-b{B-aN} does) "
        "(B-aN-lA (R-aN-lM n't) (B-aN (B-aN-bN like) (N-lA birds))))) (.-lM .))"
    )


@pytest.mark.parametrize("tokenized", [False, True])
def test_one_tree_per_input_in_order(stanza_parser, tokenized):
    texts = [
        "The dog sees a red cat. A cat sleeps in the horse.",
        "before\n\nafter (aside)",
        "?!",
        "Profits rose 4.5% — naïvely",
        "old dog , " * (166 if tokenized else 10),
    ]
    parsed = list(stanza_parser.parse([*texts[:2], "", *texts[2:]], tokenized))
    assert [sentence.text for sentence in parsed] == texts
    for sentence in parsed:
        assert "".join(sentence.words) == "".join(sentence.text.split())
        assert not tokenized or list(sentence.words) == sentence.text.split()
        assert sentence.dependencies.heads.count(-1) == 1
        assert_well_formed(sentence.gcg, len(sentence.words))
        assert_well_formed(sentence.phrase, len(sentence.words))


def test_a_sentence_on_which_it_gets_stuck_is_a_reported_fallback(
    stanza_parser, monkeypatch, capsys
):
    texts = ["A cat sleeps.", "The man doesn't like birds.", "The dog sees a red cat."]
    sound = list(stanza_parser.parse(texts))
    model = stanza_parser._pipeline.processors["constituency"]._model
    predict = model.predict

    def stuck_on_birds(states):
        scores, transitions, chosen = predict(states)
        stuck = [
            any(it.value and it.value.children[0].label == "birds" for it in s.word_queue)
            for s in states
        ]
        return (
            scores,
            [None if no else it for no, it in zip(stuck, transitions, strict=True)],
            chosen,
        )

    monkeypatch.setattr(model, "predict", stuck_on_birds)
    first, stuck, last = stanza_parser.parse(texts)
    assert [first, last] == sound[::2]
    assert stuck == Sentence(texts[1], sound[1].dependencies, source="fallback")
    assert f"fallback tree for {texts[1]!r}: Stanza" in capsys.readouterr().err


def test_the_trimmed_index_is_enough_to_load_the_models(folder, stanza_parser, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "models")
    index = copy / "resources.json"
    index.write_text(
        json.dumps(stanza_models._trimmed_index(copy, json.loads(index.read_text())["en"]))
    )
    texts = ["The man doesn't like birds."]
    assert list(open_parser(copy).parse(texts)) == list(stanza_parser.parse(texts))


def test_loading_and_parsing_open_no_connection(folder, monkeypatch):
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise OSError("no network in this test")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    assert len(list(open_parser(folder).parse(["A cat sleeps."]))) == 1
    assert attempts == []


@pytest.mark.parametrize("content", [None, b"", b"not a model"])
def test_a_missing_or_damaged_model_is_named(folder, tmp_path, content):
    copy = shutil.copytree(folder, tmp_path / "models")
    model = copy / "en" / "depparse" / "tiny.pt"
    model.unlink()
    if content is not None:
        model.write_bytes(content)
    with pytest.raises(AzmatError, match="Stanza cannot load"):
        open_parser(copy)


def test_the_missing_extra_names_itself(tmp_path, monkeypatch):
    (tmp_path / "resources.json").write_text("{}")
    monkeypatch.setitem(sys.modules, "stanza", None)
    with pytest.raises(AzmatError, match=r"azmat\[stanza\]"):
        open_parser(tmp_path)
