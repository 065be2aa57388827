"""`azmat score` with --explain and references, and its page."""

import csv
import html
import io
import json
import re

import pytest
from pytest import approx

from azmat.trees.parsers.spacy import SpacyParser
from tests.report.pages import Page, title_in_a_frame

BOAT = "The fisherman lost his boat in the storm."
STORY = f"It was dark, and cold. {BOAT} His wife was sad."
HAT = BOAT.replace("boat", "hat")
PAIRS = [
    [
        1,
        "The heart pumps blood to the lungs and the brain",
        "The heart does not pump blood to the lungs",
    ],
    [10, BOAT, f"  {HAT[:-1]} at night"],
    [2, "", "<script>alert(1)</script>"],
    [3, BOAT, BOAT],
]


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def azmat(azmat):
    return lambda command, *rest, **given: azmat(command, "--model", "static", *rest, **given)


@pytest.fixture
def responses(tmp_path):
    (tmp_path / "list.txt").write_text(f"{HAT}\n{STORY}\n")
    return tmp_path / "list.txt"


def test_explain_adds_what_differs_and_keeps_the_scores(azmat, table):
    path = table("id a b", *PAIRS)
    plain, found = rows(azmat("score", path)), rows(azmat("score", path, "--explain"))
    assert [{key: row[key] for key in plain[0]} for row in found] == plain
    added = [list(row.values())[5:] for row in found]
    assert [it.removeprefix("azmat_") for it in found[0]][5:] == [
        *("only_a", "only_b", "changed", "conflicts", "a_covered", "b_covered")
    ]
    assert added[0][:4] == ["the brain", "", "", "pumps → does not pump (one denies it)"]
    assert added[1][:4] == ["", "at night", "his boat → his hat", ""]
    assert added[2:] == [[""] * 6, ["", "", "", "", "1.0", "1.0"]]


def test_json_lines_get_the_chunks_of_explain_from_workers_too(azmat, table, static):
    text = azmat("score", table("id a b", *PAIRS), "--explain", "--format", "jsonl", "--workers", 2)
    found = [json.loads(line)["azmat_chunks"] for line in text.splitlines()]
    alone = static.explain(*PAIRS[1][1:]).to_dict()["chunks"]
    assert found[1] == [it | {"points": approx(it["points"])} for it in alone]
    assert found[1][0]["b"] == [2, 15]
    assert found[2] is None


def test_a_reference_is_sentence_a_and_nothing_is_parsed_twice(
    azmat, tmp_path, static, monkeypatch
):
    texts, parsed, parse = (
        ["A heron waits by the pond.", "A heron waits.", "Rain fell."],
        [],
        SpacyParser.parse,
    )
    monkeypatch.setattr(SpacyParser, "parse", lambda self, it: parse(self, parsed.extend(it) or it))
    (path := tmp_path / "list.txt").write_text("\n".join(texts[1:]))
    found = rows(azmat("score", path, "--reference", texts[0], "--explain"))
    assert sorted(parsed) == sorted(texts)
    assert found[0]["azmat_only_a"] == "by the pond"
    expected = static.score([(texts[0], it) for it in texts[1:]])
    assert [float(row["azmat_score"]) for row in found] == approx(expected, abs=1e-5)


def test_several_references_say_which_fitted_best(azmat, table, tmp_path):
    (tmp_path / "keys.txt").write_text("Water boils.\nPlants make sugar.\n")
    path = table(
        "student key answer",
        ["s1", "Ice melts.", "The ice is melting."],
        ["s2", "", "Plants produce sugar."],
        ["s3", "Ice melts.", ""],
    )
    flags = "--reference-column", "key", "--references", tmp_path / "keys.txt"
    found = rows(azmat("score", path, *flags))
    assert [list(row.values())[-3:] for row in found] == [
        ["", "Ice melts.", "1"],
        ["", "Plants make sugar.", "3"],
        ["the text is empty", "", ""],
    ]


def test_unclipped_scores_keep_the_order_below_the_scale(azmat, table, static):
    pairs = [(BOAT, "Interest rates rose."), (BOAT, "Seven purple ideas did not sleep at noon.")]
    path = table("a b", *pairs)
    expected = static.score(pairs, unclipped=True)
    assert expected.min() < 0
    for flags in ([], ["--explain"]):
        found = rows(azmat("score", path, "--unclipped", *flags))
        assert [float(row["azmat_score"]) for row in found] == approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--reference", " "], "--reference is empty"),
        (["--reference", "x", "--idea", "y"], "either references or ideas"),
        (["--reference", "x", "--first", "1"], "--column"),
        (["--idea", "x", "--unclipped"], "ideas get probabilities"),
        (["--column", "1"], "add --reference"),
        (["--reference", "x", "--explain", "--model", "encoder-cosine"], "gives scores only"),
    ],
)
def test_refusals(azmat, responses, flags, message, tmp_path):
    assert message in azmat("score", responses, *flags, "-o", tmp_path / "out.csv", status=1)
    assert not (tmp_path / "out.csv").exists()


def test_the_references_are_never_overwritten(azmat, responses, tmp_path):
    (keys := tmp_path / "keys.txt").write_text(BOAT)
    assert "is the input" in azmat("score", responses, "--references", keys, "-o", keys, status=1)
    assert keys.read_text() == BOAT


STEPS = """
const page = this.contentDocument, seen = [page.documentElement.scrollWidth];
const look = () => seen.push([...page.querySelectorAll('tbody tr:not([hidden])')].map(
  row => row.cells[1].textContent).join(' '));
const type = (id, value) => {
  page.getElementById(id).value = value;
  page.getElementById(id).dispatchEvent(new Event('input', {bubbles: true}));
};
for (const column of [1, 3, 3]) { page.querySelectorAll('th button')[column].click(); look(); }
for (const [id, value] of [['find', 'HIS hat in'], ['show', 'conflicts'], ['low', '4.99']]) {
  type(id, value); look(); type(id, '');
}
document.title = JSON.stringify(seen);
"""


def test_the_page_sorts_filters_and_needs_nothing_else(azmat, table, tmp_path):
    path = tmp_path / "page.html"
    azmat("score", table("id a b", *PAIRS), "--explain", "-o", path)
    source = path.read_text("utf-8")
    assert Page(source).values("src", "href") == ["data:,"]
    assert len(re.findall("<script", source)) == 1
    assert html.escape(PAIRS[2][2]) in source
    width, by_id, rising, falling, *filtered = json.loads(title_in_a_frame(path, tmp_path, STEPS))
    assert width <= 390
    assert by_id == "1 2 3 10"
    assert rising.endswith("3 2") and falling.split() == [*rising.split()[2::-1], "2"]
    assert filtered == ["10", "1", "3"]


def test_find_passes_over_the_reference_that_every_row_has(azmat, responses, tmp_path):
    azmat("score", responses, "--reference", BOAT, "-o", path := tmp_path / "page.html")
    script = """
    const page = this.contentDocument, find = page.getElementById('find');
    find.value = 'boat'; find.dispatchEvent(new Event('input', {bubbles: true}));
    document.title = page.getElementById('count').value;
    """
    assert title_in_a_frame(path, tmp_path, script) == "1 of 2 rows"
