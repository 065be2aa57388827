"""The real CoreNLP and its English PCFG. Starting Java takes seconds, so most tests share one."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import psutil
import pytest

from azmat.artifacts import write_table
from azmat.cli.main import main
from azmat.english.clauses import negations, particles, slots
from azmat.errors import AzmatError
from azmat.experiment.stages import layout, sentences
from azmat.experiment.stages.layout import Job
from azmat.files import identify, stamp
from azmat.systems import resources
from azmat.trees import parsers, table
from azmat.trees.parsers import corenlp, open_parser
from azmat.trees.treebanks import to_brackets
from tests.trees.helpers import assert_well_formed, shape

# 85 tokens, in clauses that parse quickly.
LONG = " ; ".join(["Dogs sleep", *["the old dog barked"] * 16, "cats run"])


@pytest.fixture(scope="module")
def folder():
    return resources.fetch("parser", "corenlp")


@pytest.fixture(scope="module")
def stanford(folder):
    return open_parser(folder)


def java_of(parser):
    return parser._shells[os.getpid(), False]._java


def test_a_saved_model_finds_it_by_name(folder):
    assert resources.fetch("parser", identify(folder).name) == folder


def test_its_own_phrases_and_the_gcg_rules_on_its_dependencies(stanford):
    (parsed,) = stanford.parse(["The man doesn't like birds."])
    assert parsed.source == "parser"
    assert parsed.dependencies.lemmas == ("the", "man", "do", "not", "like", "bird", ".")
    assert parsed.dependencies.upos == ("DET", "NOUN", "AUX", "PART", "VERB", "NOUN", "PUNCT")
    assert to_brackets(parsed, "phrase") == (
        "(S (S (NP (DT The) (NN man)) (VP (VBZ does) (VP (RB n't) (VP (VB like) (NNS birds))))) "
        "(. .))"
    )
    assert to_brackets(parsed, "gcg") == (
        "(S (S (N-lA (N-b{N-aD} The) (N-aD-lA man)) (V-aN (V-aN-b{B-aN} does) "
        "(B-aN-lA (R-aN-lM n't) (B-aN (B-aN-bN like) (N-lA birds))))) (.-lM .))"
    )
    # No projection has this label.
    (aside,) = stanford.parse(["He ate 3 1/2 pies (really)"])
    assert "PRN" in aside.phrase.categories


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The dog chased the cat.", {"dog": "agent", "cat": "patient"}),
        ("The cat was chased by the dog.", {"dog": "agent", "cat": "patient"}),
        ("She was given a book by the man.", {"She": "to", "book": "patient", "man": "agent"}),
        ("Ann's son sat on the mat.", {"Ann": "of", "son": "agent", "mat": "on"}),
    ],
)
def test_the_role_rules_read_its_labels(stanford, text, expected):
    (parsed,) = stanford.parse([text])
    roles = dict(zip(parsed.words, slots(parsed.dependencies).roles, strict=True))
    assert {word: roles[word] for word in expected} == expected


def test_so_do_those_for_negation_and_particles(stanford):
    (parsed,) = stanford.parse(["He didn't give up."])
    assert negations(parsed.dependencies) == {2: 3}
    assert particles(parsed.dependencies) == {3: 4}


def assert_one_tree_each(parser, tokenized):
    texts = [
        "q",
        "He lives in the U.S. She works at Acme Corp. It is big.",
        "before\n\nafter ( aside ) :) [x] -LRB-",
        "Call (800) 555-1212 or <a href='x y'>me</a> &amp; 3 1/2",
        '?! "]}" \\ \x07',
        "Profits rose 4.5% — naïvely “so” 😀 中文",
        "\u200b",
        "*NL*",
        "x" * 70_000,
    ]
    parsed = list(parser.parse([*texts[:2], " ", *texts[2:]], tokenized))
    assert [sentence.text for sentence in parsed] == texts
    for sentence in parsed:
        assert "".join("".join(sentence.words).split()) == "".join(sentence.text.split())
        assert not tokenized or list(sentence.words) == sentence.text.split()
        assert sentence.dependencies.heads.count(-1) == 1
        assert_well_formed(sentence.gcg, len(sentence.words))
        assert_well_formed(sentence.phrase, len(sentence.words))
    assert {"U.S.", "Corp."} <= set(parsed[1].words)
    assert [sentence.source for sentence in parsed[:6]] == ["parser"] * 6


def test_one_tree_per_input_from_one_process(stanford):
    next(stanford.parse(["Go."]))
    java = java_of(stanford)
    assert_one_tree_each(stanford, tokenized=False)
    assert java_of(stanford) is java


@pytest.mark.slow
def test_one_tree_per_input_on_given_tokens(stanford):
    assert_one_tree_each(stanford, tokenized=True)
    (parsed,) = stanford.parse([LONG], tokenized=True)
    assert (parsed.source, list(parsed.words)) == ("fallback", LONG.split())


def test_the_stage_counts_a_long_sentence_parsed_in_pieces(stanford, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("azmat.experiment.stored.parser.open_parser", lambda _: stanford)
    layout.PARSER.mkdir(parents=True)
    stamp(layout.PARSER, "stanford")
    write_table(layout.SENTENCES, pd.DataFrame({"text": ["Cats sleep.", LONG]}))
    params = {"parser": {"shards": [0], "own_parses": []}, "data": {"corpus": []}}
    sentences.run_parse(Job(params, ("0",), editions={"parser": "test"}))
    said = capsys.readouterr().err
    assert "2 sentences, 1 of them with a fallback tree" in said
    assert "fallback tree for 'Dogs sleep ; the old" in said and "over 80 tokens" in said
    assert table.parse_sources([layout.TREES])["fallback"] == 1
    long = table.read_sentences(layout.TREES)[LONG]
    assert list(long.words) == LONG.split()
    assert shape(long, "phrase").count("(the (old dog))") == 16


def test_the_command_takes_its_name(stanford, folder, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(parsers, "open_parser", {folder: stanford}.__getitem__)
    (tmp_path / "text.txt").write_text("The dog barked\n\nq\n")
    assert main(["parse", str(tmp_path / "text.txt"), "--parser", "corenlp", "--tree=phrase"]) == 0
    assert capsys.readouterr().out == "(S (NP (DT The) (NN dog)) (VBD barked))\n\n(LS q)\n"


@pytest.mark.slow
def test_a_killed_java_is_replaced_and_costs_no_tree(stanford):
    (before,) = stanford.parse(["Cats sleep."])
    java_of(stanford).kill()
    assert list(stanford.parse(["Cats sleep."])) == [before]


def test_java_ends_when_its_parent_is_killed(folder):
    script = (
        "import sys; from azmat.trees.parsers import open_parser\n"
        "for _ in open_parser(sys.argv[1]).parse(['The old dog barked at me.'] * 100_000):\n"
        "    print(flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", script, folder], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (java,) = psutil.Process(parent.pid).children()
        parent.kill()
    for _ in range(600):
        if not psutil.wait_procs([java], 0.1)[1] or is_unreaped(java):
            return
    java.kill()
    pytest.fail("Java outlived its parent")


def is_unreaped(process):
    """In a container, nothing may collect an orphan that has ended."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("stub", [False, True])
def test_missing_java_says_what_to_install_before_any_download(folder, tmp_path, monkeypatch, stub):
    if stub:
        (tmp_path / "java").write_text("#!/bin/sh\necho No Java Runtime. >&2; exit 1")
        (tmp_path / "java").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(corenlp, "fetch_corenlp", pytest.fail)
    for attempt in (corenlp.fetch, lambda: open_parser(folder)):
        with pytest.raises(AzmatError, match=r"Java is not installed.*default-jre-headless"):
            attempt()


def test_missing_models_are_named_and_another_jar_is_not_run(folder, tmp_path):
    jar = tmp_path / parsers.BACKENDS["corenlp"].marker
    shutil.copyfile(folder / jar.name, jar)
    with pytest.raises(AzmatError, match=r"CoreNLP did not start.*distsim\.tagger"):
        list(open_parser(tmp_path).parse(["Go."]))
    jar.write_bytes(b"other code")
    with pytest.raises(AzmatError, match="jar has the wrong checksum"):
        corenlp.Shell(tmp_path, tokenized=False)
