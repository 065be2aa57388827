import datetime
import decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from azmat.errors import AzmatError
from azmat.tables.lists import read_list
from azmat.tables.reader import open_pairs
from azmat.tables.writer import open_writer
from tests.tables.tables import read_rows, save, triples

A, B = ["A dog runs.", "=1+1"], ["A dog is running.", "NA"]


def parquet(folder, columns, **options):
    pq.write_table(pa.table(columns), folder / "train.parquet", **options)
    return folder / "train.parquet"


def copied(source, target):
    with open_pairs(source) as table, open_writer(target, None, table.header, table) as write:
        for row in table:
            write(row.cells)
    return target


@pytest.mark.parametrize(
    ("columns", "gold"),
    [
        ({"sentence1": A, "sentence2": B, "label": pa.array([3.8, None], "float32")}, [3.8, None]),
        ({"text1": A, "text2": [it.encode() for it in B], "label": [1, 0]}, [1, 0]),
        (
            {
                "questions": [{"id": [1, 2], "text": pair} for pair in zip(A, B, strict=True)],
                "is_duplicate": [True, False],
            },
            [1, 0],
        ),
        ({"sentence_A": A, "sentence_B": B, "label": [0, 1], "relatedness_score": [4, 2]}, [4, 2]),
    ],
)
def test_hugging_faces_layouts(tmp_path, columns, gold):
    path = parquet(tmp_path, columns)
    assert triples(path, need_gold=True) == list(zip(A, B, gold, strict=True))


def test_a_list_in_delta_encoding(tmp_path):
    options = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    assert read_list(parquet(tmp_path, {"id": ["1", "2"], "text": A}, **options)) == A


def test_values_survive_a_round_trip_and_every_format_takes_them(tmp_path):
    moment = datetime.datetime(2024, 5, 3, 10, tzinfo=datetime.UTC)
    columns = {"a": A, "b": B, "id": ["007", None], "n": [2**62, None], "ok": [True, False]}
    columns |= {"at": [moment] * 2, "price": [decimal.Decimal("1.50")] * 2, "v": [[0.5], []]}
    source = parquet(tmp_path, columns)
    assert pq.read_table(copied(source, tmp_path / "out.parquet")).to_pydict() == columns
    expected = [A[0], B[0], "007", str(2**62), "true", str(moment), "1.50", "[0.5]"]
    for suffix in ("csv", "jsonl", "xlsx"):
        cells = read_rows(copied(source, tmp_path / f"out.{suffix}"))[0].cells
        assert [cell.replace("TRUE", "true") for cell in cells] == expected


def test_types_come_back_as_they_came(tmp_path):
    frame = pd.DataFrame({"a": A, "b": B, "month": pd.PeriodIndex(["2020-01", None], freq="M")})
    frame["gold"], frame["n"] = pd.array([3.8, None], "float16"), pd.array([1, 2], "int8")
    frame["band"] = pd.interval_range(0, 2)
    frame.to_parquet(source := tmp_path / "in.parquet")
    cells = [row.cells[2:] for row in read_rows(copied(source, tmp_path / "out.csv"))]
    assert cells == [["2020-01", "3.8", "1", "(0, 1]"], ["", "", "2", "(1, 2]"]]
    assert pd.read_parquet(copied(source, tmp_path / "out.parquet")).equals(frame)


def test_a_columns_type_is_settled_by_all_its_rows(tmp_path):
    with open_writer(tmp_path / "out.parquet", None, ["score", "id", "note", "note"]) as write:
        for n in range(2_100):
            write([None if n < 1_024 else n, n, "", "late"])
        write([0.5, "x", "", ""])
    table = pq.read_table(tmp_path / "out.parquet")
    assert table.schema.types == [pa.float64(), *[pa.string()] * 3]
    assert table.take([0, 2_099, 2_100]).to_pydict() == {
        "score": [None, 2_099, 0.5],
        "id": ["0", "2099", "x"],
        "note": ["", "", ""],
        "note_4": ["late", "late", ""],
    }


def test_damage_is_named(tmp_path):
    content = parquet(tmp_path, {"a": A, "b": B}).read_bytes()
    for damaged in (content[:-20], content[:6] + b"\xff" * 60 + content[66:]):
        with pytest.raises(AzmatError, match="damaged Parquet"):
            read_rows(save(tmp_path, damaged))
