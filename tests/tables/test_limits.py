"""A file that would cost gigabytes is refused, with the limit, before it is taken apart."""

import gzip
import json
import tracemalloc

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from azmat.errors import AzmatError
from azmat.limits import MB
from azmat.tables.decoding import read_lines
from azmat.tables.writer import open_writer
from tests.tables.tables import read_rows, rewrite_workbook, save, save_workbook, triples

ROWS = [["a", "b"], ["A dog runs.", "It rains."]]


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_a_huge_line_is_never_held_whole(tmp_path, encoding):
    path = save(tmp_path, gzip.compress(b"a,b\nx,y\n" + b"," * 50 * MB, 1))
    tracemalloc.start()
    try:
        with pytest.raises(AzmatError, match="line 3: is over 10 MB"):
            read_rows(path, encoding=encoding)
        with pytest.raises(AzmatError, match="line 3: is over 10 MB"):
            list(read_lines(path, encoding))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 30 * MB


def test_a_gzip_bomb(tmp_path):
    with pytest.raises(AzmatError, match="unpacks to over 100 MB"):
        read_rows(save(tmp_path, gzip.compress(b"x" * MB + b"\n") * 1_000))


@pytest.mark.parametrize("line", [b"x,y\n", b"\r"])
def test_a_small_gzip_of_millions_of_lines(tmp_path, line):
    with pytest.raises(AzmatError, match="unpacks to over 1,000,000 lines"):
        read_rows(save(tmp_path, gzip.compress(line * 2_000_000)))


@pytest.mark.parametrize(
    "text",
    [
        "a,b\nx,y" + "," * MB,
        'a,b\nx,"y"' + ',""' * 30_000,
        json.dumps(dict.fromkeys(map(str, range(30_000)), 1)),
        json.dumps(["x"] * 30_000),
    ],
    ids=range(4),
)
def test_too_many_columns(tmp_path, text):
    with pytest.raises(AzmatError, match="over 20,000 columns"):
        read_rows(save(tmp_path, text))


def test_short_rows_under_a_wide_header(tmp_path):
    with pytest.raises(AzmatError, match="nearly all empty"):
        read_rows(save(tmp_path, "a,b" + ",c" * 1_000 + "\nx,y" * 11_000))


def test_a_json_array_may_fill_one_long_line_but_an_item_may_not(tmp_path):
    item = {"a": "x", "b": "y", "passage": "z" * 3 * MB}
    assert (
        triples(save(tmp_path, json.dumps([item] * 8)), encoding="utf-8") == [("x", "y", None)] * 8
    )
    with pytest.raises(AzmatError, match=r"item 2: .*limit of 10 MB"):
        read_rows(save(tmp_path, json.dumps([item, {"a": "x" * 21 * MB}])), encoding="utf-8")


@pytest.mark.parametrize("depth", [101, 950, 100_000])
def test_deep_json(tmp_path, depth):
    good, deep = (
        '{"a": "x", "b": "y"}',
        '{"a": "x", "b": "y", "c": ' + "[" * depth + "]" * depth + "}",
    )
    assert "nested over 100 deep" in read_rows(save(tmp_path, f"{good}\n{deep}"))[1].problem
    with pytest.raises(AzmatError, match=r"item 2: .*nested over 100 deep"):
        read_rows(save(tmp_path, f"[{good},{deep}]"))


def test_stray_cells_far_out_in_a_workbook(tmp_path):
    book = openpyxl.load_workbook(path := save_workbook(tmp_path / "b.xlsx", s=ROWS))
    book.active["XFD1"] = "a note"
    for place in ("A10000", "XFD2", "XFD1048576"):
        book.active[place].number_format = "0.0"
    book.save(path)
    assert [row.cells for row in read_rows(path)] == [[*ROWS[1], ""]]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"It rains.", (b"x", 11 * MB), "a cell of over 10 MB"),
        (b"</row>", (b"<c/>", 3 * MB), "unpacks to over 20 MB"),
        (b"</row>", (b"<c/>", MB), "over 500,000 XML tags"),
        (b'<row r="2"', (b'<row r="99999999999"', 1), "beyond row 1,048,576"),
    ],
)
def test_workbook_bombs(tmp_path, old, new, cause):
    path = rewrite_workbook(save_workbook(tmp_path / "b.xlsx", s=ROWS), {old: new[0] * new[1]})
    with pytest.raises(AzmatError, match=cause):
        read_rows(path)


@pytest.mark.parametrize(("rows", "size", "limit"), [(7_000_000, 1, 100), (100_000, 2 * MB, 500)])
def test_parquet_bombs(tmp_path, rows, size, limit):
    column = pa.DictionaryArray.from_arrays(np.zeros(rows, np.int8), ["x" * size])
    table = pa.table({"a": column, "b": column})
    pq.write_table(table, tmp_path / "b.parquet", store_schema=False, write_statistics=False)
    with pytest.raises(AzmatError, match=f"unpacks to over {limit} MB"):
        read_rows(tmp_path / "b.parquet")


def test_more_columns_than_a_sheet_holds(tmp_path):
    header = [f"c{n}" for n in range(17_000)]
    with pytest.raises(AzmatError, match="16,384"), open_writer(tmp_path / "o.xlsx", None, header):
        pass
    assert list(tmp_path.iterdir()) == []
