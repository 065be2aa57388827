import csv
import io
import json
import subprocess
import sys

import openpyxl
import pytest
from pytest import approx

ROWS = [
    ["007", "None", "NA"],
    ["2", "A dog runs.", ""],
    ["3", "zzqx", "a cat"],
    ["4", "word " * 600, "null"],
    ["5", "A man is playing a guitar.", "A man plays the guitar."],
]


def test_rows_ids_and_order_are_kept(azmat, table, model, model_path):
    out = azmat("score", table("id sentence1 sentence2", *ROWS), "--model", model_path)
    header, *rows = csv.reader(io.StringIO(out))
    assert header == ["id", "sentence1", "sentence2", "azmat_score", "azmat_note"]
    assert [row[:3] for row in rows] == ROWS
    assert [bool(row[3]) for row in rows] == [True, False, True, False, True]
    assert float(rows[4][3]) == approx(model.score([ROWS[4][1:]])[0], abs=1e-5)
    assert [row[4] for row in rows[1:]] == [
        "the second sentence is empty",
        "unknown words: zzqx",
        "the first sentence has 600 words; the limit is 500",
        "",
    ]


def test_standard_input_with_a_stray_quote(azmat, model_path, monkeypatch):
    text = b'4\t"Go home\tLeave\n1\tCats\tDogs\n'
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text)))
    out = azmat("score", "--format", "jsonl", "--model", model_path)
    rows = [json.loads(line) for line in out.splitlines()]
    assert [list(row.values())[1] for row in rows] == ['"Go home', "Cats"]
    assert all(0 <= row["azmat_score"] <= 5 for row in rows)


def test_blank_ratings_are_scored_but_not_evaluated(azmat, table, model_path, tmp_path):
    rows = ("A dog runs", "A dog is running", 3), ("Cats", "Dogs", ""), ("Go", "It rains", 0)
    scored = tmp_path / "scored.tsv"
    azmat("score", table("a b gold", *rows), "-o", scored, "--model", model_path)
    assert all(line.split("\t")[3] for line in scored.read_text().splitlines())
    result = json.loads(azmat("evaluate", scored, "--predictions", "azmat_score", "--json"))
    assert (result["pairs"], result["unrated"], result["pearson"]) == (2, 1, approx(1))


def test_a_formula_stays_text_in_a_workbook(azmat, table, model_path, tmp_path):
    output = tmp_path / "out.xlsx"
    azmat("score", table("a b", ["=1+1", "<script>"]), "-o", output, "--model", model_path)
    cells = openpyxl.load_workbook(output).active[2]
    assert [cell.data_type for cell in cells[:3]] == ["s", "s", "n"]
    assert cells[0].value == "=1+1"


@pytest.mark.parametrize("victim", ["input", "model"])
def test_nothing_that_is_read_is_overwritten(azmat, table, model_path, victim):
    source = table("a b", ["Cats", "Dogs"])
    path = source if victim == "input" else model_path
    before = path.read_bytes()
    arguments = "score", source, "--model", model_path, "--format", "csv", "-o", path
    assert "will not overwrite" in azmat(*arguments, status=1)
    assert path.read_bytes() == before


@pytest.mark.parametrize("command", ["", "score", "evaluate", "train"])
def test_help_imports_nothing_heavy(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "azmat", *command.split(), "--help"]
    log = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "argparse" in imported
    assert not imported & {"numpy", "pandas", "spacy", "sklearn"}
