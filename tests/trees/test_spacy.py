"""The real spaCy model: one tree per input, and the trees' accuracy against corrected ones."""

import os
import subprocess
import sys

import pytest

from azmat.errors import AzmatError
from azmat.trees.parsers import open_parser
from azmat.trees.parsers import spacy as spacy_parser
from benchmarks import trees as benchmark
from tests.trees.helpers import assert_well_formed, shape

AWKWARD = [
    "I left, she stayed. Why? Nobody knows.",
    "  two\tgaps \n\n and a\xa0break ",
    "?!",
    "x",
    "The cat sat on the mat and " * 71,
]


def test_every_input_gets_one_tree_over_every_token(parser):
    parsed = list(parser.parse([AWKWARD[0], " ", *AWKWARD[1:]]))
    assert [sentence.text for sentence in parsed] == AWKWARD
    for sentence in parsed:
        assert "".join(sentence.words) == "".join(sentence.text.split())
        assert sentence.dependencies.heads.count(-1) == 1
        assert_well_formed(sentence.gcg, len(sentence.words))
        assert_well_formed(sentence.phrase, len(sentence.words))


def test_a_plain_sentence(parser):
    (parsed,) = parser.parse(["The dogs chased a red ball."])
    assert shape(parsed) == "(((The dogs) (chased (a (red ball)))) .)"
    assert parsed.dependencies.lemmas == ("the", "dog", "chase", "a", "red", "ball", ".")


def test_tokenized_text_is_not_split_again(parser):
    (parsed,) = parser.parse(["a well-known  can't"], tokenized=True)
    assert parsed.words == ("a", "well-known", "can't")


def test_shortcuts_and_reloading_change_nothing(monkeypatch):
    import spacy

    from azmat.resources.word_vectors import fetch_spacy_model

    texts = [
        "Let's see what he's done, since that isn't hers.",
        "I can't say that I'd have gone to the better shops, gonna try though.",
        "She saw the saw that he has; they've had two geese and won't lie.",
        "Who does that? He does not know who did, nor where it's from.",
        "He does see that.",
        "The 3 zzqx of www.example.org, er, don't cost $4.50 in the U.S. 'cause gon na is odd",
    ]
    monkeypatch.setattr(spacy_parser, "BATCH_WORDS", 45)
    monkeypatch.setattr(spacy_parser, "MAX_VOCABULARY", 10)
    ours = open_parser(fetch_spacy_model())
    found = [sentence.dependencies for sentence in ours.parse(texts)]
    assert ours._standard is not None
    assert not ours._nlp.vocab.vectors.data.flags.owndata
    assert "geese" not in {lexeme.text for lexeme in ours._nlp.vocab}
    nlp = spacy.load(fetch_spacy_model(), exclude=["ner"])
    for dependencies, doc in zip(found, nlp.pipe(texts), strict=True):
        assert dependencies.lemmas == tuple(token.lemma_ for token in doc)
        assert dependencies.upos == tuple(token.pos_ for token in doc)
        assert dependencies.tags == tuple(token.tag_ for token in doc)
        for token in (token for token in doc if token.head != token):
            assert dependencies.heads[token.i] == token.head.i
            assert dependencies.labels[token.i] == token.dep_


def test_a_folder_without_a_parser_is_refused(tmp_path):
    import spacy

    with pytest.raises(AzmatError, match="not a parser's folder"):
        open_parser(tmp_path)
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(AzmatError, match="needs both a tagger and a parser"):
        open_parser(tmp_path)


@pytest.mark.parametrize(("source", "least"), [("spacy", 85), ("ud", 88)])
def test_gcg_trees_match_natural_stories(shared, parser, source, least):
    folder = shared / "corpora" / "naturalstories"
    gold = benchmark.trees_in(folder / "gcg.trees")
    if source == "spacy":
        sentences = benchmark.parse_tokens(parser, gold)
    else:
        sentences = benchmark.treebank(folder / "ud.conllu")
    figures = benchmark.compare(gold, benchmark.printed(sentences, "gcg"))
    assert figures["F1"] >= least
    assert figures["operation"] >= 89
    assert figures["category"] >= 78


def test_phrase_trees_from_ud_v2_recall_the_penn_brackets(shared):
    documents = sorted((shared / "corpora" / "gum").glob("*.conllu"))
    gold = [tree for path in documents for tree in benchmark.trees_in(path.with_suffix(".ptb"))]
    sentences = [sentence for path in documents for sentence in benchmark.treebank(path)]
    assert benchmark.compare_phrases(gold, sentences)["recall"] >= 92


def test_a_command_parses_without_importing_pytorch_and_leaves_it_importable(tmp_path):
    (tmp_path / "torch.py").touch()
    code = (
        "import sys; from azmat.cli.main import main; assert main() == 0;"
        "assert 'torch' not in sys.modules; import torch"
    )
    command = [sys.executable, "-c", code, "parse", "-"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    trees = subprocess.check_output(command, input="Dogs bark.", text=True, env=environment)
    assert "bark" in trees
