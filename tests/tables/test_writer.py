import csv
import gc
import json
import math
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from azmat.errors import AzmatError
from azmat.tables.reader import open_pairs
from azmat.tables.writer import FORMATS, open_writer
from tests.tables.tables import read_rows, save

HEADER = ["id", "a", "b", "azmat_score"]
ROWS = [
    ["007", "=1+1", '<script>"x"</script>', np.float64(-0.5)],
    ["-3", "@you, hi", "two\r\nlines\tand \x12\u2028", None],
    ["-", "+ more", "None", math.nan],
]


def write(path, rows=ROWS, header=HEADER, source=None):
    with open_writer(path, None, header, source) as write:
        for row in rows:
            write(row)
    return path


def copy_with_scores(source, target):
    with open_pairs(source) as pairs:
        rows = [[*row.cells, 2.5] for row in pairs]
        return write(target, rows, [*pairs.header, "azmat_score"], pairs)


@pytest.mark.parametrize("format", FORMATS)
def test_what_is_written_reads_back(tmp_path, format):
    rows = read_rows(write(tmp_path / f"out.{format}"))
    assert [row.a for row in rows] == ["=1+1", "@you, hi", "+ more"]
    assert [(row.cells[0], row.cells[2]) for row in rows] == [(row[0], row[2]) for row in ROWS]
    assert [row.cells[3] for row in rows] == ["-0.5", "", ""]


@pytest.mark.parametrize(("format", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_formulas_are_marked_as_text_and_numbers_are_not(tmp_path, format, delimiter):
    with write(tmp_path / f"out.{format}").open(newline="", encoding="utf-8") as stream:
        rows = list(csv.reader(stream, delimiter=delimiter))
    assert [row[:2] for row in rows[1:]] == [
        ["007", "'=1+1"],
        ["-3", "'@you, hi"],
        ["-", "'+ more"],
    ]


def test_xlsx_holds_text_as_text_and_scores_as_numbers(tmp_path):
    row = openpyxl.load_workbook(write(tmp_path / "out.xlsx")).active[2]
    assert [cell.data_type for cell in row] == ["s", "s", "s", "n"]
    assert [cell.value for cell in row] == ROWS[0]


def test_json_values_keep_their_types(tmp_path):
    row = {"id": 2**70, "a": "=x", "b": "y", "tags": ["t", {"k": None}], "ok": True, "n": None}
    source = save(tmp_path, json.dumps(row), "in.jsonl")
    written = copy_with_scores(source, tmp_path / "out.jsonl").read_text("utf-8")
    assert json.loads(written) == {**row, "azmat_score": 2.5}
    assert read_rows(copy_with_scores(source, tmp_path / "out.xlsx"))[0].cells[0] == str(2**70)


def test_repeated_and_empty_names_lose_no_json_value(tmp_path):
    path = write(tmp_path / "out.jsonl", [["1", "2", "3"]], ["", "x", "x"])
    assert json.loads(path.read_text("utf-8")) == {"column1": "1", "x": "2", "x_3": "3"}


def test_earlier_scores_are_kept_under_another_name(tmp_path):
    once = copy_with_scores(save(tmp_path, "a,b,azmat_score\n=x,y,1\n"), tmp_path / "once.csv")
    twice = copy_with_scores(once, tmp_path / "twice.csv").read_text("utf-8")
    assert twice == "a,b,azmat_score_1,azmat_score_2,azmat_score\n'=x,y,1,2.5,2.5\n"


def test_the_input_is_never_overwritten(tmp_path, monkeypatch):
    source = save(tmp_path, "A b\tC d\n", "STS.input.x.txt")
    gold = save(tmp_path, "3\n", "STS.gs.x.txt")
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    for target in [source, gold, tmp_path / "soft.csv", tmp_path / "hard.csv"]:
        with pytest.raises(AzmatError, match="is the input"):
            write(target, source=source)
    with pytest.raises(AzmatError, match="is the input"):
        write(tmp_path / "absent" / ".." / source.name, source=source)
    with source.open("r+") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", stream)
        patch.setattr(sys, "stdout", stream)
        for target, name in [(source, "-"), (None, source)]:
            with pytest.raises(AzmatError, match="is the input"):
                write(target, source=name)
    assert (source.read_text(), gold.read_text()) == ("A b\tC d\n", "3\n")


@pytest.mark.parametrize("format", FORMATS)
def test_an_interruption_leaves_the_old_output(tmp_path, format):
    target = save(tmp_path, "old", f"out.{format}")
    with pytest.raises(KeyboardInterrupt), open_writer(target, None, HEADER) as write:
        write(ROWS[0])
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), target.read_text()) == ([target], "old")


def test_refusals(tmp_path):
    with pytest.raises(AzmatError, match="cannot write 'xls'"):
        write(tmp_path / "out.xls")
    with pytest.raises(AzmatError, match="is a folder"):
        write(tmp_path)
    with pytest.raises(AzmatError, match="row 2 has a cell of 40000 characters"):
        write(tmp_path / "out.xlsx", [["x" * 40_000]], ["a"])
    assert list(tmp_path.iterdir()) == []


def test_standard_output_is_csv(capsys):
    write(None, [["1", "a, b", "c", 2.0]])
    assert capsys.readouterr().out == 'id,a,b,azmat_score\n1,"a, b",c,2.0\n'


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet", "link.csv"])
def test_a_write_protected_output_is_kept(tmp_path, name):
    kept = save(tmp_path, "kept", name.replace("link", "out"))
    kept.chmod(0o444)
    (tmp_path / "link.csv").symlink_to(kept)
    with (
        pytest.raises(AzmatError, match="write-protected"),
        open_writer(tmp_path / name, None, "a"),
    ):
        pass
    assert kept.read_text() == "kept"


def test_a_tilde_that_the_shell_left_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with open_writer("~/out.csv", None, ["a"]):
        pass
    assert (tmp_path / "out.csv").read_text() == "a\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("format", FORMATS)
def test_a_full_disk_gives_one_error_and_nothing_else(format, monkeypatch):
    monkeypatch.setattr(sys, "unraisablehook", (ignored := []).append)
    with pytest.raises(OSError, match="No space"), open_writer("/dev/full", format, "a") as write:
        for n in range(3_000):
            write([f"text {n}"])
    del write
    gc.collect()
    assert ignored == []
