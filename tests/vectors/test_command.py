import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from azmat.cli.main import main


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("AZMAT_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    Path("v.txt").write_text("the 1 0\ncat 0 1\n” 0.1 0.2\n", encoding="utf-8")


def test_a_file_and_then_its_store(capsys):
    assert main(["vectors", "v.txt", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["words"], facts["dimensions"]) == (3, 2)
    assert facts["commonest_unknown"][0][0] == "to"
    assert main(["vectors", facts["store"], "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == facts


def test_coverage_of_a_text(capsys):
    Path("text.txt").write_text("The cat” sat.\nsat \x1bc\n", encoding="utf-16")
    assert main(["vectors", "v.txt", "--text", "text.txt"]) == 0
    output = capsys.readouterr().out
    assert "42.86% of 7 tokens and 50.00% of 6 types" in output
    assert r"'sat' (2), '\x1bc' (1), '.' (1)" in output


def test_tokens_load_intact_under_the_c_locale():
    from azmat.vectors.store import open_store

    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "azmat", "vectors", "v.txt", "--json"]
    output = subprocess.check_output(command, env=os.environ | locale)
    assert open_store(json.loads(output)["store"]).rows(["”"]) == [2]


@pytest.mark.parametrize(
    ("name", "message"),
    [("ragged.txt", "ragged.txt, line 2"), ("glove", "no such file"), (".", "not a vector store")],
)
def test_errors_are_one_line(name, message, capsys):
    Path("ragged.txt").write_text("the 1 0\ncat 0\n")
    assert main(["vectors", name]) == 1
    output = capsys.readouterr()
    assert message in output.err
    assert (output.out, output.err.count("\n")) == ("", 1)


def test_a_damaged_store_is_not_described_as_the_sound_one(capsys):
    assert main(["vectors", "v.txt", "--json"]) == 0
    store = shutil.copytree(json.loads(capsys.readouterr().out)["store"], Path("copy"))
    assert main(["vectors", "copy"]) == 0
    (store / "matrix.npy").write_bytes((store / "matrix.npy").read_bytes()[:-1] + b"\1")
    assert main(["vectors", "copy"]) == 1
    assert "copy: has changed" in capsys.readouterr().err
