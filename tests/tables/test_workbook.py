import datetime

import openpyxl
import pytest

from azmat.errors import AzmatError
from azmat.tables.reader import read_rated
from tests.tables.tables import read_rows, save_workbook, triples

ROWS = [["Sentence 1", "Sentence 2", "Rating"], ["A dog runs.", "NA", 0.1 + 0.2]]
PAIRS = [("A dog runs.", "NA", 0.3)]


def test_notes_a_title_and_an_offset(tmp_path):
    data = [["My study"], [], *([None, *row] for row in ROWS)]
    notes = [["Made by", "A colleague"], ["Sent on", "A Friday"]]
    path = save_workbook(tmp_path / "book.xlsx", notes=notes, data=data)
    assert triples(path) == PAIRS
    assert read_rows(path)[0].line == 4


def test_two_sheets_of_pairs_need_a_choice(tmp_path):
    path = save_workbook(tmp_path / "book.xlsx", pilot=[ROWS[0], ["x", "y", 1]], main=ROWS)
    with pytest.raises(AzmatError, match=r"'pilot', 'main'.*--sheet"):
        read_rows(path)
    assert triples(path, sheet="Main") == triples(path, sheet="2") == PAIRS
    with pytest.raises(AzmatError, match="no sheet 'other'"):
        read_rows(path, sheet="other")


def test_text_that_a_script_saved_as_a_formula_and_a_padded_id(tmp_path):
    path = save_workbook(tmp_path / "b.xlsx", s=[["id", "a", "b"], [7, "=1+1 is two", "Two"]])
    book = openpyxl.load_workbook(path)
    book.active["A2"].number_format = "000"
    book.save(path)
    assert read_rows(path)[0].cells == ["007", "=1+1 is two", "Two"]


def test_a_rating_that_became_a_date(tmp_path):
    path = save_workbook(tmp_path / "b.xlsx", s=[*ROWS, ["x", "y", datetime.date(2024, 5, 3)]])
    with pytest.raises(AzmatError, match="line 3: the rating '2024-05-03' is not a number"):
        read_rated(path)


def test_an_unknown_compression_method(tmp_path):
    path = save_workbook(tmp_path / "b.xlsx", s=ROWS)
    content = bytearray(path.read_bytes())
    content[content.rindex(b"PK\x01\x02") + 10] = 77
    path.write_bytes(content)
    with pytest.raises(AzmatError, match="damaged xlsx"):
        read_rows(path)
