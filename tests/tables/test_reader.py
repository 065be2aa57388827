"""Files as people save them give the clean file's pairs, or a message with the cause."""

import io
import json
import sys
import tracemalloc
import unicodedata

import numpy as np
import pytest

from azmat.cli.main import build_parser
from azmat.cli.options import columns_from
from azmat.errors import AzmatError
from azmat.tables.columns import Columns, parse_numbers
from azmat.tables.reader import number_column, open_pairs, read_rated
from tests.tables.tables import read_rows, save, triples

PAIRS = [("A café opens.", "It opens, at last.", 4.5), ("Dogs bark.", "Rain falls.", 0.0)]


def table(header, row):
    lines = [
        row.format(n=n, a=a, b=b, g=g, c=str(g).replace(".", ","))
        for n, (a, b, g) in enumerate(PAIRS, 1)
    ]
    return "\n".join([header, *lines] if header else lines) + "\n"


CSV = table("sentence1,sentence2,gold", '{a},"{b}",{g}')
OBJECTS = [{"s1": a, "s2": b, "score": g} for a, b, g in PAIRS]
SAME = {
    "clean": CSV,
    "bom": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "windows": CSV.replace("\n", "\r\n").encode("cp1252"),
    "decomposed": unicodedata.normalize("NFD", CSV),
    "title": "My study, wave 2\n\n" + CSV,
    "padded title": "My study,,\n,,\n" + CSV,
    "blank rows": CSV.replace("\n", "\n,,\n\n"),
    "fence": f"```csv\n{CSV}```\n",
    "trailing separator": CSV.replace("\n", ",\n"),
    "spaces": table("Sentence 1, Sentence 2, Gold Score", '{a}, "{b}", {g}'),
    "semicolons": table("TEXT_A;TEXT_B;Similarity", "{a};{b};{c}"),
    "sep line": table("sep=|\na|b|label", "{a}|{b}|{g}"),
    "reversed": table("rating\thypothesis\tpremise", "{g}\t{b}\t{a}"),
    "sick": table(
        "pair_ID\tsentence_A\tsentence_B\tlabel\trelatedness_score", "7\t{a}\t{b}\tNEUTRAL\t{g}"
    ),
    "gold beside score": table("question1\tquestion2\tscore\tgold", "{a}\t{b}\t9\t{g}"),
    "languages": table("source\ttarget\ts1\ts2\tsim", "en\ten\t{a}\t{b}\t{g}"),
    "other names": table("Student answer\tModel answer\tScore", "{a}\t{b}\t{g}"),
    "r row names": table('"a"\t"b"\t"gold"', '"{n}"\t"{a}"\t"{b}"\t{g}'),
    "gold,a,b": table("", "{g}\t{a}\t{b}"),
    "a,b,gold": table("", '{a},"{b}",{g}'),
    "headerless semicolons": table("", "{c};{a};{b}"),
    "id,a,b,gold": table("", "007\t{a}\t{b}\t{g}"),
    "code,a,b,gold": table("", "p1\t{a}\t{b}\t{g}"),
    "headerless title": "# Exported today\nMy study\n\n" + table("", "{g}\t{a}\t{b}"),
    "benchmark": table("", "main-news\tdemo\t2014\t0001\t{g}\t{a}\t{b}"),
    "benchmark below a title": "# STS\n" + table("", "news\tdemo\t2014\t1\t{g}\t{a}\t{b}"),
    "details": "Author:,J. Smith\n\n" + table("old,new,gold", '{a},"{b}",{g}'),
    "benchmark saved again": table("", 'main-news,demo,2012test,1,{g},{a},"{b}",web,web'),
    "json lines": "\n".join(map(json.dumps, OBJECTS)),
    "json array": json.dumps(OBJECTS, indent=2),
    "json lists": "\n".join(map(json.dumps, PAIRS)),
}


@pytest.mark.parametrize("form", SAME)
def test_same_pairs_as_the_clean_file(tmp_path, monkeypatch, form):
    path = save(tmp_path, SAME[form])
    assert triples(path, need_gold=True) == PAIRS
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert triples("-", need_gold=True) == PAIRS


@pytest.mark.parametrize(
    ("content", "cause", "cure"),
    [
        (table("links\trechts", "{a}\t{b}"), "header or a pair", {"header": True}),
        (table("", "{a}\t{b}\tSome more text"), "which two", {"first": "1", "second": "2"}),
        (table("x\ty\tz", "{a}\t{b}\tSo on"), "header or a pair", {"first": "X", "second": "y"}),
        (table("s1\ts1\ts2", "Old text\t{a}\t{b}"), "which two", {"first": "2", "second": "3"}),
        (table("", "{a}|{b}"), "one column", {"delimiter": "|"}),
    ],
)
def test_ambiguous_files_are_refused_until_a_flag_settles_them(tmp_path, content, cause, cure):
    path = save(tmp_path, content)
    with pytest.raises(AzmatError, match=cause):
        read_rows(path)
    assert triples(path, **cure) == [(a, b, None) for a, b, _ in PAIRS]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "is empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", {}, "old or password-protected"),
        (b"PK\x03\x04 cut short", {}, "damaged xlsx"),
        (CSV, {"first": "sentense1"}, "did you mean 'sentence1'"),
        (CSV, {"rating": "9"}, "no column 9"),
        (CSV, {"first": "1", "second": "1"}, "different columns"),
        (CSV, {"sheet": "1"}, "no sheets"),
        (CSV, {"encoding": "klingon"}, "unknown encoding"),
        ("a,b,gold\n", {}, "no rated pairs"),
        (table("id\tsentence2\tgold", "p1\t{b}\t{g}"), {}, "which two"),
        (table("sentence1\tannotator\tgold", "{a}\tAnn\t{g}"), {}, "which two"),
        (table("a\tb\tyear", "{a}\t{b}\t2020"), {}, "no column is clearly.*--rating 3"),
        (table("a\tb\tscore\tlabel", "{a}\t{b}\t{g}\t1"), {}, "--rating 3 or --rating 4"),
        ("1\tA b\tC d\n2\tE f\tG h\n3\tI j\tK l\n", {}, "no column is clearly.*--rating 1"),
        ('[{"a": "x", "b": "y"},', {}, "not valid JSON"),
    ],
)
def test_refusals_name_the_cause(tmp_path, content, options, cause):
    with pytest.raises(AzmatError, match=cause):
        read_rated(save(tmp_path, content), Columns(**options))


def test_words_that_look_like_missing_values_stay_as_typed(tmp_path):
    rows = read_rows(save(tmp_path, "id,a,b\n007,None,NA\n008,null,nan\n"))
    assert [row.cells for row in rows] == [["007", "None", "NA"], ["008", "null", "nan"]]
    assert triples(save(tmp_path, "None\tNA\nA cat\tA dog\n"))[0] == ("None", "NA", None)


def test_a_blank_rating_is_not_zero(tmp_path):
    path = save(tmp_path, "3\tA b\tC d\n\tE f\tG h\n0\tI j\tK l\n")
    assert [gold for _, _, gold in triples(path)] == [3, None, 0]
    rated = read_rated(path)
    assert (list(rated["gold"]), list(rated["line"]), rated.attrs["unrated"]) == ([3, 0], [1, 3], 1)


@pytest.mark.parametrize("header", ["", "a\tb\n"])
@pytest.mark.parametrize("row", ["A lone sentence", "A lone sentence\t"])
def test_a_row_with_no_second_sentence_is_kept(tmp_path, header, row):
    rows = read_rows(save(tmp_path, f"{header}{row}\nA cat.\tA dog.\nIt is.\tIt was.\n"))
    assert [row.problem for row in rows] == ["the second sentence is empty", "", ""]
    assert rows[0].cells == ["A lone sentence", ""]


def test_shifted_cells_are_noted_and_nothing_is_lost(tmp_path):
    rows = read_rows(save(tmp_path, CSV + "Well, yes,No,3\nWell, yes,No,\nAlone,3\n" + CSV))
    assert rows[2].cells == ["Well", " yes", "No,3"]
    assert [row.problem[:18] for row in rows[2:6]] == [
        *["has 4 cells, not 3"] * 2,
        "has 2 cells, not 3",
        "repeats the header",
    ]


def test_all_bad_rows_are_reported_together(tmp_path):
    path = save(tmp_path, CSV + f"x,,1\nx,,2\nx,y,high\n{'w ' * 501},y,1\n#REF!,y,1\n")
    with pytest.raises(AzmatError) as error:
        read_rated(path)
    assert str(error.value).replace(f"{path}, ", "").split("\n  ") == [
        "5 rows cannot be used:",
        "lines 4-5: the second sentence is empty",
        "line 6: the rating 'high' is not a number",
        "line 7: the first sentence has 501 words; the limit is 500",
        "line 8: #REF! is a spreadsheet's error",
        "To leave out and count such rows, use --skip-bad-rows.",
    ]
    assert read_rows(path)[4].problem == ""  # scoring does not need the rating


def test_json_rows(tmp_path):
    lines = ['{"a": "x", "b": "y"}', "{oops", '{"a": ["x"], "b": "y"}', '{"a": "x", "a": "y"}']
    lines += ["[" * 100_000, *[lines[0]] * 300, '{"b": "\\ud83d", "a": "x", "late": 1}']
    rows = read_rows(save(tmp_path, "\n".join(lines)))
    causes = ["not valid JSON", "must be text", "occurs twice", "not valid JSON"]
    assert all(cause in row.problem for cause, row in zip(causes, rows[1:5], strict=True))
    assert (rows[0].cells, rows[1].cells[0]) == (["x", "y", ""], "{oops")
    assert rows[-1].cells == ["x", "\ufffd", "1"]


def test_predictions_are_not_taken_for_ratings(tmp_path):
    path = save(tmp_path, "s1;s2;Score;label;a;Genre\nx;y;0,25;1;7;news\nz;w;;2;8;chat\n")
    flags = build_parser().parse_args(["evaluate", str(path), "--predictions", "score"])
    rated = read_rated(path, columns_from(flags))
    assert (list(rated["gold"]), list(rated["domain"])) == ([1, 2], ["news", "chat"])
    np.testing.assert_array_equal(number_column(rated, "score"), [0.25, np.nan])
    assert (list(number_column(rated, "a")), list(rated["a"])) == ([7, 8], ["x", "z"])


def test_numbers():
    def parse(*cells):
        return parse_numbers(cells, range(len(cells)), "file", "column")

    assert parse(" 3", "−1.5", "1e-2", ".5", "'2", "1.250") == [3, -1.5, 0.01, 0.5, 2, 1.25]
    assert parse("４．２") == [4.2]
    assert parse("1,250", "0,800") == [1.25, 0.8]
    for cells in [["1,250"], ["1.250", "3,5"], ["inf"], ["1e999"], ["1_0"], ["4/5"], ["80%"]]:
        with pytest.raises(AzmatError, match="file, line 0"):
            parse(*cells)


@pytest.mark.parametrize("row", ['{0},"A dog, {0}",A cat', '{{"id":{0},"a":"A dog","b":"A cat"}}'])
def test_memory_is_flat_if_the_encoding_is_named(tmp_path, row):
    def peak(count):
        path = save(tmp_path, "".join(row.format(i) + "\n" for i in range(count)))
        tracemalloc.start()
        with open_pairs(path, Columns(encoding="utf-8")) as source:
            assert sum(not row.problem for row in source) == count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(5_000) < 1.5 * peak(1_000)
