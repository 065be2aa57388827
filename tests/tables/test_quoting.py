"""Stray quotes are text and proper quotes are quoting; the csv module is the reference."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from azmat.tables.delimited import Dialect
from azmat.text import normalise
from tests.tables.tables import save, triples


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize(
    "pairs",
    [
        [('"Go home', "Leave", 4), ("Cats", "Dogs", 1)],
        [('"Go home', "Leave", 4), ("Cats", 'Dogs"', 1)],
        [("Leave", '"Go home', 4), ('"Cats', "Dogs", 1), ("A b", "C d", 0)],
        [('"Go" he said', 'A 5" nail', 4), ("Cats", "Dogs", 1)],
    ],
)
def test_a_stray_quote_swallows_nothing(tmp_path, pairs, separator):
    text = "".join(separator.join([str(gold), a, b]) + "\n" for a, b, gold in pairs)
    assert triples(save(tmp_path, text)) == pairs


@pytest.mark.parametrize(
    "pairs",
    [
        [('"Go home', "Leave", 4), ('Cats"', "Dogs", 1)],
        [('"Go home', 'Leave"', 4), ("Cats", "Dogs", 1)],
        [('"Go," he said', "Leave", 4), ('"Cats."', "Dogs", 1)],
    ],
)
def test_strays_that_happen_to_balance_in_tsv(tmp_path, pairs):
    assert triples(save(tmp_path, "".join(f"{g}\t{a}\t{b}\n" for a, b, g in pairs))) == pairs


def test_spreadsheet_tsv_is_unquoted(tmp_path):
    path = save(tmp_path, 'a\tb\n"Say ""hi"""\t"Yes, I will"\n"Two\nlines"\t"A\ttab"\n')
    assert triples(path) == [('Say "hi"', "Yes, I will", None), ("Two lines", "A tab", None)]


CELL = st.text('ab ,;"\n', max_size=6).map("x{}".format) | st.text('a,"\n', min_size=1).map(
    "{}x".format
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.lists(CELL, min_size=3, max_size=3), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_reads_whatever_the_csv_module_writes(rows, delimiter, quoting):
    rows = [["id", "a", "b"], *rows]
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(rows)
    lines = list(io.StringIO(text.getvalue(), newline=""))
    assert [record.cells for record in Dialect(lines, delimiter).records(lines)] == rows


@pytest.mark.parametrize(("name", "count"), [("sts-test.csv", 1379), ("sts-dev.csv", 1500)])
def test_ragged_sts_benchmark(shared, name, count):
    path = shared / "corpora" / "stsbenchmark" / name
    rows = [line.split("\t") for line in path.read_text("utf-8").rstrip("\n").split("\n")]
    assert len(rows) == count
    assert triples(path) == [(normalise(r[5]), normalise(r[6]), float(r[4])) for r in rows]
