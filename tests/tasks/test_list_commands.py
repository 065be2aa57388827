"""azmat matrix and azmat match, and the heat map."""

import base64
import csv
import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from azmat.cli.main import main
from azmat.views.pages import similarity_order

ROWS = [
    ("007", "A dog runs in the park.", "x"),
    ("=1+1", "Prices fell, sharply, in March.", "x"),
    ("c", " ", "y"),
    ("d", "A puppy is running in a park.", "y"),
    ("e", "Ein Kellner bringt uns heute die Rechnung.", "y"),
]
TEXTS = [text for _, text, _ in ROWS]


@pytest.fixture(autouse=True)
def loaded_once(static, monkeypatch):
    monkeypatch.setattr("azmat.cli.options.load", lambda *_, **__: static)


@pytest.fixture
def items(table):
    return table("id text row", *ROWS)


@pytest.fixture
def lines(tmp_path):
    path = tmp_path / "other.txt"
    path.write_text('Prices dropped in March.\n"Run", said the dog.\n')
    return path


@pytest.fixture(scope="module")
def expected(static):
    with pytest.warns(UserWarning):
        return static.score([(a, b) for a in TEXTS for b in TEXTS]).reshape(5, 5)


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "npy"])
def test_a_matrix_keeps_the_ids_and_the_bad_rows(azmat, items, expected, suffix):
    azmat("matrix", items, "-o", out := items.with_name(f"out.{suffix}"))
    if suffix == "npy":
        assert np.load(out) == approx(expected, abs=1e-4, nan_ok=True)
        return
    frame = getattr(pd, "read_" + suffix.replace("xlsx", "excel"))(out)
    ids = ["007", "'=1+1" if suffix == "csv" else "=1+1", "c", "d", "e"]
    assert (list(frame), list(frame["id"])) == (["id", *ids], ids)
    assert frame[ids].to_numpy(float) == approx(expected, abs=1e-4, nan_ok=True)


def test_guesses_notes_and_bad_rows_are_said_aloud(items, capsys):
    assert main(["matrix", str(items)]) == 0
    said = capsys.readouterr().err
    assert "labels from column 'id'" in said
    assert re.search(r"line 6: the sentence does not look like English", said)
    assert re.search(r"1 row has no scores:\n.*pairs.csv, line 4: the text is empty", said)


def test_two_lists_have_their_own_labels_and_columns(azmat, items, lines, static):
    header, first, *_ = rows_of(azmat("matrix", items, lines, "--column", "text", "--label", 2))
    assert header == ["text", "Prices dropped in March.", '"Run", said the dog.']
    scores = static.score([(TEXTS[0], it) for it in header[1:]])
    assert (first[0], list(map(float, first[1:]))) == (TEXTS[0], approx(scores, abs=1e-4))
    header, *_ = rows_of(azmat("matrix", lines, items, "--column2", "text", "--label2", "row"))
    assert header == ["sentence", "x", "x", "y", "y", "y"]


def test_matches_keep_both_lists_columns(azmat, items, expected):
    header, *rows = rows_of(azmat("match", items, "--top", 2))
    assert header[:3] == ["id", "text", "row"]
    added = "rank match match_row score note match_id match_row_2"
    assert header[3:] == [f"azmat_{name}" for name in added.split()]
    assert [row[3] for row in rows] == ["1", "2", "1", "2", "", "1", "2", "1", "2"]
    assert rows[0][:6] + rows[0][7:] == [*ROWS[0], "1", TEXTS[3], "4", "", "d", "y"]
    assert float(rows[0][6]) == approx(expected[0, 3], abs=1e-4)
    assert rows[4] == [*ROWS[2], "", "", "", "", "the text is empty", "", ""]
    assert "does not look like English" in rows[-1][7]


def test_matches_can_be_one_to_one_good_enough_and_of_another_group(azmat, table):
    items = table(
        "scale text",
        *(("A", "I feel sad."), ("A", "I feel sad!"), ("B", "I feel unhappy.")),
        ("B", "The train was late."),
    )
    _, *rows = rows_of(azmat("match", items, "--group", "scale", "--top", 1, "--min-score", 2.5))
    assert [row[-1] for row in rows] == ["B", "B", "A", ""]
    assert rows[-1][-2] == "no candidate scores 2.5 or more"
    _, *rows = rows_of(azmat("match", items, "--group", "scale", "--one-to-one"))
    assert sorted(row[4] for row in rows) == ["1", "2", "3", "4"]
    assert [row[-1] for row in rows] == ["B", "B", "A", "A"]


@pytest.mark.parametrize("flags", [[], ["--column", "text"]])
@pytest.mark.parametrize("command", ["matrix", "match"])
def test_the_column_that_is_read_is_always_named(items, capsys, command, flags):
    assert main([command, str(items), *flags]) == 0
    assert "reading the sentences in column 'text'" in capsys.readouterr().err


def test_a_list_is_held_only_up_to_its_limit(items, capsys, monkeypatch):
    monkeypatch.setattr("azmat.cli.lists.MAX_LIST_ROWS", 4)
    assert main(["match", str(items)]) == 1
    assert "has over 4 rows, the limit" in capsys.readouterr().err


def test_workers_find_the_same_matches(azmat, items, lines):
    alone, shared = (
        [
            json.loads(it)
            for it in azmat("match", lines, items, "--format", "jsonl", "--workers", n).splitlines()
        ]
        for n in (1, 2)
    )
    assert (len(alone), alone[0]["azmat_match_id"]) == (8, "=1+1")
    assert shared == [approx(row, abs=1e-5) for row in alone]


def test_the_heat_map_holds_the_scores_and_the_users_text_as_text(azmat, table, static):
    texts = [TEXTS[0], "</script><img src=x onerror=alert(1)> <!-- \x1b", TEXTS[1], TEXTS[3], ""]
    page = azmat("matrix", table("id text", *enumerate(texts)), "--format", "html")
    assert "<img" not in page and "<!--" not in page and not re.search("https?:", page)
    data = json.loads(re.search(r'type="application/json".*?>(.*?)</script>', page)[1])
    assert data["entries"][0][1][:2] == ["1", texts[1].replace("\x1b", r"\x1b")]
    assert data["entries"][0][4] == ["4", "", "the text is empty"]
    levels = np.frombuffer(base64.b64decode(data["levels"]), "<u2").reshape(5, 5)
    shown = data["low"] + (data["high"] - data["low"]) * levels[:4, :4] / 0xFFFE
    assert shown == approx(static.matrix(texts[:4]), abs=1e-3)
    assert (levels[4] == 0xFFFF).all()
    assert abs(data["orders"][0].index(0) - data["orders"][0].index(3)) == 1


def test_similar_sentences_come_side_by_side():
    random = np.random.default_rng(0)
    a, b = random.integers(5, size=60), random.integers(5, size=40)
    for across, is_square in ((a, True), (b, False)):
        scores = (a[:, None] == across) + 0.2 * random.random((60, len(across)))
        rows, columns = similarity_order(scores, is_square)
        assert sorted(rows) == list(range(60))
        assert np.count_nonzero(np.diff(a[rows])) == 4
        assert list(dict.fromkeys(across[columns])) == list(dict.fromkeys(a[rows]))
    assert similarity_order(np.ones((1, 1)), True) == ([0], [0])


@pytest.mark.parametrize(
    ("count", "arguments", "message"),
    [
        (20_001, "matrix -o out.npy", "20,001 by 20,001 takes 1.6 GB"),
        (2001, "matrix -o out.html", "html holds 2,000 by 2,000"),
        (2000, "match --top 600 -o out.xlsx", "1,200,000 matches"),
        (2, "matrix -o out.pdf", "npy, html"),
        (2, "matrix -o list.txt", "will not overwrite"),
        (2, "match other.txt -o other.txt", "will not overwrite"),
        (2, "match --column2 text", "second file"),
        (2, "match --group2 scale", "second file"),
        (2, "match --group scale", "no column 'scale'"),
        (2, "matrix --label name", "no column 'name'"),
        (0, "match", "is empty"),
    ],
)
def test_refusals_come_before_any_work(azmat, lines, monkeypatch, count, arguments, message):
    monkeypatch.chdir(lines.parent)
    monkeypatch.delattr("azmat.cli.options.load")
    lines.with_name("list.txt").write_text("".join(f"I see {n} cats.\n" for n in range(count)))
    command, *rest = arguments.split()
    assert message in azmat(command, "list.txt", *rest, status=1)
    assert sorted(it.name for it in lines.parent.iterdir()) == ["list.txt", "other.txt"]
