import datetime
import zipfile

import openpyxl
import pytest
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHEET_MAIN_NS

from azmat.errors import AzmatError
from azmat.tables.reader import read_rated
from azmat.tables.writer import open_writer
from tests.tables.tables import read_rows, rewrite_workbook, save_workbook, triples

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


def test_strict_open_xml(tmp_path):
    usual, strict = b"http://schemas.openxmlformats.org/", b"http://purl.oclc.org/ooxml/"
    names = {
        usual + b"spreadsheetml/2006/main": strict + b"spreadsheetml/main",
        usual + b"officeDocument/2006/relationships": strict + b"officeDocument/relationships",
        b"<workbook ": b'<workbook conformance="strict" ',
    }
    assert triples(rewrite_workbook(save_workbook(tmp_path / "b.xlsx", s=ROWS), names)) == PAIRS


@pytest.mark.parametrize("text", ["a _x000D_ b", "_x005F_x0041_", "_x000D\r\x1b\uffff", "_x00e9_"])
def test_text_that_looks_like_an_escape_is_unchanged(tmp_path, text):
    with open_writer(path := tmp_path / "out.xlsx", None, ["a", "b"]) as write:
        write([text, "x"])
    assert read_rows(path)[0].cells[0] == text
    assert unescape(openpyxl.load_workbook(path).active["A2"].value) == text  # as Excel reads it


def test_escapes_in_shared_strings_as_excel_saves_them(tmp_path):
    path = save_workbook(tmp_path / "b.xlsx", s=[["a", "b"], ["@", "y"]])
    part = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = f'<Override PartName="/xl/strings.xml" ContentType="{part}"/></Types>'.encode()
    rewrite_workbook(
        path, {b't="inlineStr"><is><t>@</t></is>': b't="s"><v>0</v>', b"</Types>": listed}
    )
    with zipfile.ZipFile(path, "a") as archive:
        strings = f'<sst xmlns="{SHEET_MAIN_NS}"><si><t>_x005F_x000D_ _x000D_</t></si></sst>'
        archive.writestr("xl/strings.xml", strings)
    assert read_rows(path)[0].cells[0] == "_x000D_ \r"
