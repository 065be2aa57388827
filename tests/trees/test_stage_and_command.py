"""The parse stage, its Parquet tables, and `azmat parse`."""

import subprocess
import sys

import pandas as pd
import pytest

from azmat.artifacts import write_table
from azmat.cli.main import main
from azmat.errors import AzmatError
from azmat.experiment.stages import layout, sentences
from azmat.experiment.stages.layout import Job
from azmat.files import stamp
from azmat.trees import table
from tests.trees.helpers import conllu, sentence

TEXTS = ["A bird sings.", "Cats sleep.", "Dogs bark.", "It rains.", "We left."]
DOGS = conllu("Dogs/NNS/2/nsubj bark/VBP/0/root")
DOGS_TREE = "(S (N-lA Dogs) (V-aN bark))"


@pytest.fixture
def loaded(parser, monkeypatch):
    """The real parser, without loading it again."""
    monkeypatch.setattr("azmat.experiment.stored.parser.open_parser", lambda _: parser)
    monkeypatch.setattr("azmat.cli.inspect.open_parser", lambda _: parser)


@pytest.fixture
def run_stage(loaded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    layout.PARSER.mkdir(parents=True)
    stamp(layout.PARSER, "loaded")
    write_table(layout.SENTENCES, pd.DataFrame({"text": TEXTS}))

    def run(shards, **contents):
        files = {name: tmp_path / name for name in contents}
        for name, content in contents.items():
            files[name].write_text(content)
        params = {
            "parser": {"shards": shards, "own_parses": list(files.keys() & {"own"})},
            "data": {"corpus": list(files.keys() & {"corpus"})},
        }
        for shard in shards:
            sentences.run_parse(Job(params, (str(shard),), files, editions={"parser": "test"}))

    return run


def test_tables_round_trip_across_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "BATCH", 2)
    specs = ["é/NN/0/ROOT", "a/DT/2/det b/NN/0/ROOT", "x/NN/2/nsubj y/VBZ/0/ROOT z/NN/2/dobj"]
    sentences = [sentence(spec) for spec in specs]
    path = tmp_path / "0.parquet"
    table.write_sentences(path, iter(sentences))
    assert list(table.iter_sentences(path)) == sentences
    assert dict(table.read_sentences(tmp_path)) == {s.text: s for s in sentences}
    assert list(pd.read_parquet(path)["gcg_relations"][1]) == ["det"]


def test_shards_share_out_the_sentences_and_reruns_are_identical(run_stage):
    run_stage([0, 1])
    first = (layout.TREES / "1.parquet").read_bytes()
    assert [s.text for s in table.iter_sentences(layout.TREES / "1.parquet")] == TEXTS[2:]
    assert list(table.read_sentences(layout.TREES)) == TEXTS
    assert list(table.iter_sentences(layout.CORPUS)) == []
    run_stage([0, 1])
    assert (layout.TREES / "1.parquet").read_bytes() == first


def test_more_shards_than_sentences(run_stage):
    run_stage(list(range(7)))
    assert sorted(table.read_sentences(layout.TREES)) == TEXTS


def test_own_parses_and_the_corpus_are_used_and_counted(run_stage, capsys):
    own = conllu("Dogs/NNS/2/nsubj bark/VBP/0/root ././2/punct") + conllu("No/UH/0/root")
    run_stage([0, 1], own=own, corpus=f"One  line.\n\n{'word ' * 501}\nTwo lines.\nThree.\n")
    counts = {"parser": 4, "conllu": 1, "penn": 0, "gcg": 0, "fallback": 0}
    assert table.parse_sources([layout.TREES]) == counts
    assert list(table.read_sentences(layout.CORPUS)) == ["One line.", "Two lines.", "Three."]
    said = capsys.readouterr().err
    assert "1 used, 1 matched no sentence" in said
    assert "3 sentences, 1 lines skipped as too long (line 3 has 501 words" in said


def test_an_empty_corpus_is_refused_before_parsing(run_stage):
    with pytest.raises(AzmatError, match="corpus: no usable sentence"):
        run_stage([0], corpus="\n\n")
    assert not layout.TREES.exists()


def test_the_command_keeps_lines_aligned(loaded, tmp_path, capsys):
    path = tmp_path / "text.txt"
    path.write_bytes(f"Dogs bark\r\n\r\n{'word ' * 501}\r\ncafé (old)".encode("cp1252"))
    assert main(["parse", str(path), "--tree", "phrase"]) == 0
    out, err = capsys.readouterr()
    first, blank, long, last = out.splitlines()
    assert first.count("(") == 3
    assert blank == long == ""
    assert all(leaf in last for leaf in (" café)", " -LRB-)", " -RRB-)"))
    assert "line 3: no tree, since the sentence has 501 words" in err


def test_conllu_input_loads_no_parser():
    script = (
        "import sys; from azmat.cli.main import main; main(['parse', '-']); "
        "print('spacy' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], input=DOGS, text=True, capture_output=True
    )
    assert done.stdout.splitlines() == [DOGS_TREE, "False"]


def test_the_command_reports_a_bad_file(tmp_path, capsys):
    path = tmp_path / "bad.conllu"
    path.write_text(DOGS + "1 short\n")
    assert main(["parse", str(path)]) == 1
    assert "bad.conllu, line 4" in capsys.readouterr().err


def test_the_benchmark_agrees_with_the_reference_scorer(shared, tmp_path, capsys):
    from benchmarks import trees as benchmark

    folder = shared / "corpora" / "naturalstories"
    assert main(["parse", str(folder / "ud.conllu"), "--tree", "gcg"]) == 0
    ours = tmp_path / "ours.trees"
    ours.write_text(capsys.readouterr().out)
    command = [sys.executable, shared / "tools" / "bracket-f1", folder / "gcg.trees", ours]
    reference = float(subprocess.check_output(command, text=True).split()[-1])
    figures = benchmark.compare(benchmark.trees_in(folder / "gcg.trees"), benchmark.trees_in(ours))
    assert figures["F1"] == pytest.approx(reference, abs=0.005)
