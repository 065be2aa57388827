"""Lists of sentences, several raters' columns, and yes/no labels."""

import gzip
import math

import pytest
from openpyxl import Workbook

from azmat.errors import AzmatError
from azmat.tables.columns import Columns
from azmat.tables.lists import open_list, read_list
from azmat.tables.reader import read_rated

TEXTS = ["Well, it rains.", "A dog runs"]


def write(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "Well, it rains.\n\nA dog runs\n"),
        ("a.csv", "Well, it rains.\nA dog runs\n"),
        ("a.csv", 'Answer\n"Well, it rains."\nA dog runs\n'),
        ("a.csv", "utterance\nWell, it rains.\nA dog runs\n"),
        ("a.csv", 'student,answer\ns01,"Well, it rains."\ns02,A dog runs\n'),
        ("a.txt", 'student,answer\ns01,"Well, it rains."\ns02,A dog runs\n'),
        ("a.csv", "Class 4\n\nquestion;answer\nWhy so?;Well, it rains.\nWhat now?;A dog runs\n"),
        ("a.csv", 'who,what they said,mark\nAnn,"Well, it rains.",3\nBob,A dog runs,1\n'),
        ("a.txt", "1\tWell, it rains.\n2\tA dog runs\n"),
        ("a.jsonl", '{"id": 1, "text": "Well, it rains."}\n{"id": 2, "text": "A dog runs"}\n'),
        ("a.json", '["Well, it rains.", "A dog runs"]'),
        ("a.json", '[\n "Well, it rains.",\n "A dog runs"\n]\n'),
        ("a.jsonl", '"Well, it rains."\n"A dog runs"\n'),
        ("a.jsonl", '["p1", "Well, it rains."]\n["p2", "A dog runs"]\n'),
    ],
)
def test_a_list_in_any_layout(tmp_path, name, text):
    assert read_list(write(tmp_path, name, text)) == TEXTS


def test_a_gzipped_table_is_a_table(tmp_path):
    path = tmp_path / "a.csv.gz"
    path.write_bytes(gzip.compress(b'item,wording\nQ1,"Well, it rains."\nQ2,A dog runs\n'))
    assert read_list(path) == TEXTS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "idea\ncat\n"),
        ("a.csv", "word\nidea\ncat\n"),
        ("a.csv", "id,word\na,idea\nb,cat\n"),
        ("a.csv", "stimulus,condition\nidea,abstract\ncat,concrete\n"),
    ],
)
def test_a_list_of_words(tmp_path, name, text):
    assert read_list(write(tmp_path, name, text)) == ["idea", "cat"]


def test_a_workbook(tmp_path):
    book = Workbook()
    for text in ("Response", *TEXTS):
        book.active.append([text])
    book.create_sheet("empty")
    book.save(tmp_path / "a.xlsx")
    assert read_list(tmp_path / "a.xlsx") == TEXTS


def test_one_column_keeps_its_line_breaks_and_semicolons(tmp_path):
    path = write(tmp_path, "a.csv", 'recall\n"It rained.\nWe left."\nOne; two;\nHe ran,\nYes\n')
    assert read_list(path) == ["It rained.\nWe left.", "One; two;", "He ran,", "Yes"]


def test_a_text_file_keeps_every_line_as_typed(tmp_path):
    lines = ["Yes", '"Go," he said, "now', "Red, green", 'and blue"']
    assert read_list(write(tmp_path, "a.txt", "\n".join(lines))) == lines


def test_a_guess_is_said_and_doubt_is_refused(tmp_path):
    with open_list(write(tmp_path, "a.csv", "who,said\nAnn,It rains.\n")) as source:
        assert source.layout.guess.endswith("the sentences in column 'said'")
    path = write(tmp_path, "a.csv", "before,after\nIt rains.,It pours.\n")
    with pytest.raises(AzmatError, match=r"cannot tell which column.*--column"):
        read_list(path)
    assert (
        read_list(path, Columns(text="after"))
        == read_list(path, Columns(text="2"))
        == ["It pours."]
    )


def test_bad_rows_are_named(tmp_path):
    with pytest.raises(AzmatError, match=r"line 2: the text is empty\n.*line 3: #NAME\? is a"):
        read_list(write(tmp_path, "a.csv", "id,idea\n1,\n2,#NAME?\n3,It rains.\n"))


RATERS = "a,b,Rater 1,Rater 2,x\nIt rains.,It pours.,4,5,0\nIt rains.,A dog runs.,,1,3\n"


def test_raters_are_found_by_name_or_given_and_their_mean_is_the_rating(tmp_path):
    rated = read_rated(path := write(tmp_path, "a.csv", RATERS))
    assert rated["gold"].tolist() == [4.5, 1]
    assert rated.attrs["raters"]["Rater 2"] == [5, 1]
    assert math.isnan(rated.attrs["raters"]["Rater 1"][1])
    assert read_rated(path, Columns(raters=("x", "4")))["gold"].tolist() == [2.5, 2]
    assert "raters" not in read_rated(path, Columns(rating="x")).attrs
    beside = read_rated(write(tmp_path, "a.csv", RATERS.replace(",x", ",gold")))
    assert beside["gold"].tolist() == [0, 3] and len(beside.attrs["raters"]) == 2


def test_yes_and_no_are_labels_only_in_a_column_of_them(tmp_path):
    def gold(*cells):
        rows = "".join(f"It rains.,It pours.,{cell}\n" for cell in cells)
        return read_rated(write(tmp_path, "a.csv", f"a,b,label\n{rows}"))["gold"].tolist()

    assert gold("Yes", "no", "", "TRUE", "0") == [1, 0, 1, 0]
    with pytest.raises(AzmatError, match="line 4: the rating 'maybe' is neither yes nor no"):
        gold("yes", "no", "maybe")
    with pytest.raises(AzmatError, match="line 4: the rating 'yes' is not a number"):
        gold(3, 4, "yes")
