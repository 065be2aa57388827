"""`azmat mark`, `azmat.mark` and `score --ideas`. The texts and marks are model-written."""

import csv
import io
import json
import stat
from dataclasses import replace
from urllib.parse import unquote

import pandas as pd
import pytest
from pytest import approx

from azmat import AzmatError, load, mark
from azmat.cli.main import main
from azmat.files import Identity
from azmat.tasks.mark import answers, marking
from azmat.tasks.mark.marker import marker_of
from tests.conftest import ROOT
from tests.report.pages import title_in_a_frame

KEY = pd.DataFrame(
    [
        ["q1", "What happens to a metal rod in a flame?", "The rod expands because it gets hot."],
        ["q2", "Why does the bulb light?", "The switch closes the circuit."],
        ["q2", "", "Current flows from the battery through the wire."],
    ],
    columns=["item", "question", "reference"],
)
ANSWERS = pd.DataFrame(
    [
        ["q1", "I like science. It heats up and so it expands.", "correct"],
        ["q1", "The rod does not expand when it gets hot.", "contradictory"],
        ["q1", "A metal rod is in a flame.", "incorrect"],
        ["Q2 ", "A current is flowing through the wire from the battery.", "correct"],
        ["q2", "The switch opens the circuit.", "contradictory"],
        ["q2", "I do not know.", "incorrect"],
    ],
    columns=["item", "answer", "expected"],
)
IDEAS = ["And I dropped my wallet on the bus.", "A porter carried the suitcase.", "It snowed."]
SAYING = {
    "I dropped my wallet on the bus. It snowed.": "1 3",
    "She left her wallet on the floor of the bus, where she had dropped it.": "1",
    "A porter came over. He carried the suitcase.": "2",
    "A porter did not carry the suitcase. Snow fell.": "3",
    "I am not sure whether a porter carried the suitcase.": "none",
    "A porter opened the door. My aunt carried the suitcase.": "none",
    "A porter was carried by the suitcase.": "none",
    "A porter weighed the suitcase.": "none",
    "I think that he dropped his wallet on the bus.": "1",
    "The suitcase was brown.": "none",
    "A porter or a guard carried the suitcase.": "none",
    "A porter carried the suitcase at five or six.": "2",
    "A porter carried the suitcase. That was a lie. It snowed.": "3",
    "A porter carried the suitcase. Actually, he didn't.": "none",
    "A porter carried the suitcase. Or maybe not.": "none",
    "A porter carried the suitcase. Not sure though.": "none",
    "A porter carried the suitcase. Not sure why.": "2",
    "A porter carried the suitcase. Maybe he was tired.": "2",
    "A porter carried the suitcase. I could not believe it.": "2",
}
# This teacher accepts something that the reference does not say, and wants more than its words.
GROWS = ["It grows longer", "The bar gets longer", "It will be longer", "Its length grows"]
MELTS = ["It melts", "The rod will melt", "It melts away", "The metal melts"]
TAUGHT = [f"{text}{end}" for end in (".", " then.", ", I think.") for text in (*GROWS, *MELTS)]


@pytest.fixture(scope="module")
def default():
    return load()


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(marking, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def run(tmp_path, capsys):
    """The command's rows and its messages, with `static`. A frame is passed as a CSV file."""

    def call(*arguments, status=0):
        arguments = list(arguments)
        for index, frame in enumerate(arguments):
            if isinstance(frame, pd.DataFrame):
                arguments[index] = tmp_path / f"{index}.csv"
                frame.to_csv(arguments[index], index=False)
        found = main([*map(str, arguments), "--model", "static"])
        out, err = capsys.readouterr()
        assert found == status, err
        return list(csv.DictReader(io.StringIO(out))), err

    return call


def test_each_answer_is_marked_by_its_questions_best_reference(default):
    found = mark(ANSWERS.set_index(pd.Index(list("abcdef"))), KEY, "item", model=default)
    assert list(found.index) == list("abcdef")
    assert found["azmat_mark"].tolist() == ANSWERS["expected"].tolist()
    assert found["azmat_reference"].tolist()[3:5] == KEY["reference"].tolist()[:0:-1]
    assert found.at["a", "azmat_evidence"] == "It heats up and so it expands."
    assert "expands" in found.at["b", "azmat_contradicted"]
    assert "expands" in found.at["c", "azmat_missing"]
    alone = mark([ANSWERS["answer"][4]], reference=KEY["reference"][1:], model=default)
    assert alone["azmat_mark"].tolist() == ["contradictory"]


@pytest.mark.parametrize("answer", ["The metal gets bigger.", "It gets bigger."])
def test_a_correct_answer_does_not_lack_what_it_rewords(default, answer):
    question = "What happens to hot metal?" if answer.startswith("It") else ""
    [row] = mark([answer], reference="The metal expands.", question=question, model=default).iloc
    assert (row["azmat_mark"], row["azmat_missing"]) == ("correct", "")


def test_a_terse_recall_may_front_one_phrase_but_not_scramble_its_words(default):
    told = ["market horse farmer sold old", "market: farmer sold old horse"]
    found = mark(told, ideas=["The farmer sold his old horse at the market"], model=default)
    assert found["azmat_mark"].tolist() == ["none", "1"]


@pytest.mark.parametrize(
    ("reference", "response"),
    [
        ("The pitch is higher.", "The pitch is higher or lower."),
        ("The metal expands when heated.", "The metal expands or shrinks when heated."),
        ("Magnets attract iron.", "Magnets attract or repel iron."),
    ],
)
def test_offering_the_opposite_too_earns_nothing(default, reference, response):
    responses = [response, reference]
    as_answers = mark(responses, reference=reference, model=default)["azmat_mark"]
    assert as_answers.eq("correct").tolist() == [False, True]
    assert mark(responses, ideas=[reference], model=default)["azmat_mark"].tolist() == ["none", "1"]


@pytest.mark.parametrize(
    ("reference", "response"),
    [
        ("North poles attract south poles and repel north poles.",) * 2,
        ("Large objects need large forces and small objects need small forces.",) * 2,
        (
            "Plants absorb sunlight and roots absorb water.",
            "Roots absorb water and plants absorb sunlight.",
        ),
        (
            "Green plants need bright light, clean water and fresh air.",
            "Green plants need fresh air, clean water and bright light.",
        ),
    ],
)
def test_repeated_words_and_reordered_items_make_no_mere_list(default, reference, response):
    found = mark([response], reference=reference, model=default)
    assert found[["azmat_mark", "azmat_note"]].to_numpy().tolist() == [["correct", ""]]
    assert mark([response], ideas=[reference], model=default)["azmat_mark"].tolist() == ["1"]


def test_the_references_words_earn_nothing_unless_asserted(default):
    is_right = {
        "The metal expands or contracts or stays the same.": False,
        "The metal expands. That is not true.": False,
        "It shrinks. Actually no, it expands.": True,
        "If you heat it, the metal expands.": True,
        "The metal expands or gets bigger.": True,
        "The metal expands or melts.": False,
        "The metal expands. Or maybe not.": False,
        "The metal expands or shrinks or contracts.": False,
        "The metal shrinks or expands or gets bigger.": False,
        "The metal expands or gets bigger or shrinks.": False,
        "The metal expands or gets bigger when it is hot or warm.": True,
        "The metal gets bigger or expands in the heat.": True,
        "The metal expands or shrinks when it is hot or warm.": False,
        "The metal expands in heat or shrinks.": False,
        "The metal expands or not.": False,
        "The metal expands. My spelling may be wrong.": True,
        "The metal expands. That may not be all.": True,
        "The metal expands. Not sure though.": True,
    }
    found = mark(list(is_right), reference="The metal expands.", model=default)
    assert found["azmat_mark"].eq("correct").tolist() == list(is_right.values())
    assert "one alternative" in found["azmat_note"][0] and found["azmat_review"][0] == "yes"
    assert "take a sentence back" in found["azmat_note"][1]
    lists = ["sunlight, sugar, water, plants", "water make from plants sugar to use sunlight"]
    found = mark(
        lists,
        reference="Plants use sunlight to make sugar from water.",
        model=default,
        accuracy=0.1,
    )
    assert "correct" not in set(found["azmat_mark"]) and set(found["azmat_review"]) == {"yes"}
    found = mark(
        ["blue, green, red"], reference="The colours are red, green and blue.", model=default
    )
    assert found[["azmat_mark", "azmat_note"]].to_numpy().tolist() == [["correct", ""]]


def test_ideas_follow_the_coverage_triples(default):
    for triple in json.loads((ROOT / "tests/entailment/triples.json").read_text()):
        if triple.get("by") == "coverage":
            found = mark([triple["near"], triple["far"]], ideas=[triple["base"]], model=default)
            assert found["azmat_mark"].tolist() == ["1", "none"], triple


def test_a_class_that_is_all_right_is_not_marked_on_a_curve(default):
    right = [
        f"{a} expands {b} hot."
        for a in ("The rod", "It", "The bar")
        for b in ("as it gets", "because it is", "when")
    ]
    found = mark(right, reference=KEY["reference"][0], question=KEY["question"][0], model=default)
    assert set(found["azmat_mark"]) == {"correct"}


def test_an_idea_is_credited_only_where_it_is_asserted(default):
    found = mark(list(SAYING), ideas=IDEAS, model=default)
    assert found["azmat_mark"].tolist() == list(SAYING.values())
    assert found["azmat_evidence"][0] == "1: I dropped my wallet on the bus. | 3: It snowed."
    assert found["azmat_missing"][0] == "2: A porter carried the suitcase."
    assert found["azmat_contradicted"][3] == "2: A porter did not carry the suitcase."


def test_a_passage_is_found_in_twenty_thousand_words(default):
    filler = "so we talked about the garden for a while and then the kettle boiled " * 720
    text = f"{filler}. A porter carried the suitcase. {filler}"
    ideas = mark([text, "word " * 25_001], ideas=IDEAS, model=default)
    assert ideas["azmat_evidence"][0] == "2: A porter carried the suitcase."
    assert ideas["azmat_note"][1] == "the text has 25,001 words; the limit is 25,000"
    answer = mark([text], reference=IDEAS[1], model=default)
    assert answer["azmat_evidence"][0] == "A porter carried the suitcase."


@pytest.mark.parametrize(("yes", "no"), [("correct", "incorrect"), ("Pass", "Fail"), (2, 0)])
def test_her_marks_teach_and_stay(static, yes, no):
    frame = pd.DataFrame({"answer": [*TAUGHT, "The rod grows longer.", "It is going to melt."]})
    frame["hers"] = [*([yes] * 4 + [no] * 4) * 3, None, None]
    found = mark(frame, reference=KEY["reference"][0], marks="hers", model=static)
    assert found["azmat_mark"].tolist() == [*frame["hers"][:-2], yes, no]
    assert found["azmat_confidence"][:-2].eq(1).all()
    lesson = found.attrs["agreement"]
    assert lesson.helped and lesson.rows == 24
    assert lesson.untaught.value < lesson.taught.value and lesson.taught.low < lesson.taught.high


def test_a_second_run_measures_only_what_is_new(static, own_cache, monkeypatch):
    measured, measure = [], answers.measure_answers

    def counting(reader, marker, responses):
        measured.extend(text for _, text in responses)
        return measure(reader, marker, responses)

    monkeypatch.setattr(answers, "measure_answers", counting)
    mark(ANSWERS, KEY, "item", model=static, cache=False)
    assert not own_cache.exists()
    first = mark(ANSWERS, KEY, "item", model=static)
    [folder] = own_cache.iterdir()
    entries = sorted(folder.iterdir())
    assert {stat.S_IMODE(path.stat().st_mode) for path in (folder, *entries)} == {0o700, 0o600}
    assert not any(b"expands" in entry.read_bytes() for entry in entries)
    entries[0].write_bytes(entries[0].read_bytes()[:300])
    measured.clear()
    pd.testing.assert_frame_equal(mark(ANSWERS, KEY, "item", model=static), first)
    assert len(measured) == 1
    mark(ANSWERS, KEY.replace("The switch closes the circuit.", "It is on."), "item", model=static)
    assert len(measured) == 4


def test_the_command_is_the_function_and_loses_no_row(run, static):
    frame = ANSWERS.rename(columns={"expected": "hers"})
    extra = [
        ["q9", "It expands.", ""],
        ["q1", "", ""],
        ["q1", "It expands.", "corect"],
        ["q1", "It shrinks.", ""],
    ]
    frame = pd.concat([frame, pd.DataFrame(extra, columns=frame.columns)], ignore_index=True)
    found, messages = run("mark", frame, "--key", KEY, "--by", "item", "--marks", "hers")
    assert [row["azmat_mark"] for row in found[:9]] == frame["hers"][:9].tolist()
    assert [row["azmat_review"] for row in found[:9]] == ["no"] * 6 + ["yes"] * 3
    assert [row["azmat_note"].split(" (")[0] for row in found[6:]] == [
        "the key has no question 'q9'",
        "the text is empty",
        "your mark 'corect' is not one of your labels",
        "",
    ]
    assert "your 6 marked rows" in messages and "3 rows have a note" in messages
    same = mark(frame, KEY, "item", marks="hers", model=static, cache=False)
    assert list(found[9].values()) == list(map(str, same.iloc[9]))


def test_score_gives_the_probabilities_of_mark(run, own_cache):
    recalls, ideas = pd.DataFrame({"recall": list(SAYING)[:3]}), pd.DataFrame({"idea": IDEAS})
    scored, _ = run("score", recalls, "--ideas", ideas, "--explain")
    assert not own_cache.exists()
    marked, _ = run("mark", recalls, "--ideas", ideas)
    names = [f"azmat_idea_{number}" for number in (1, 2, 3)]
    assert list(scored[0])[1:] == [*names, "azmat_ideas_total", "azmat_note", "azmat_ideas_missing"]
    assert [[row[name] for name in names] for row in scored] == [
        [row[name] for name in names] for row in marked
    ]
    assert float(scored[0]["azmat_ideas_total"]) == approx(
        sum(float(scored[0][name]) for name in names)
    )
    assert (marked[0]["azmat_mark"], scored[0]["azmat_ideas_missing"]) == ("1 3", IDEAS[1])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "give one of"),
        (["--key", KEY], "give one of"),
        (["--key", KEY.drop(columns="item"), "--by", "item"], "no column 'item'"),
        (["--key", KEY.replace(KEY["reference"][1], ""), "--by", "item"], "line 3"),
        (["--key", KEY.replace("q1", ""), "--by", "item"], "line 2: it does not say which"),
        (["--reference", "It expands.", "--accuracy", "90"], "such as 0.9"),
        (["--reference", "It expands.", "--marks", "marks"], "no column 'marks'"),
    ],
)
def test_refusals(run, flags, message, tmp_path):
    assert message in run("mark", ANSWERS, *flags, "-o", tmp_path / "out.csv", status=1)[1]
    assert not (tmp_path / "out.csv").exists()


def test_the_marker_names_the_models_resources_and_fits_no_other(default):
    marker = marker_of(default._file)
    resources = default._file.resources
    assert marker.fitted_with["resources"] == {role: own.name for role, own in resources.items()}
    other = replace(default._file, resources=resources | {"entailer": Identity("other", "0")})
    assert len(marker_of(other).answers.weights) == len(marker.classmates) == 22
    with pytest.raises(AzmatError, match="cannot mark"):
        marker_of(replace(default._file, kind="encoder-cosine"))


CLICKS = """
const page = this.contentDocument, window = this.contentWindow;
const seen = {width: page.documentElement.scrollWidth};
const shown = () => [...page.querySelectorAll('tbody tr:not([hidden])')];
const numbers = () => shown().map(row => Number(row.cells[0].textContent));
seen.opened = numbers();
const lacks = page.getElementById('lacks');
lacks.selectedIndex = 1;
lacks.dispatchEvent(new Event('change', {bubbles: true}));
seen.lacking = numbers();
const row = shown()[0];
row.querySelectorAll('.credit')[1].click();
row.querySelectorAll('.credit')[2].click();
seen.lit = [...row.querySelectorAll('.response .said')].map(span => span.textContent).join('');
shown()[1].querySelector('.checked').click();
window.HTMLAnchorElement.prototype.click = () => {};
window.Blob = class extends window.Blob {
  constructor(parts) { super(parts); seen.file = encodeURIComponent(parts[0]); }
};
page.getElementById('download').click();
document.title = JSON.stringify(seen);
"""


def test_a_mark_corrected_on_the_page_teaches(run, tmp_path):
    texts = [IDEAS[0], "It snowed.", '=1 "<b>"\nx', "Some porter, or other.", ""]
    recalls = pd.DataFrame({"id": list("abcde"), "recall": texts, "hers": ["1", "", "", "", ""]})
    flags = "--ideas", pd.DataFrame({"idea": IDEAS}), "--marks", "hers"
    before, _ = run("mark", recalls, *flags)
    run("mark", recalls, *flags, "-o", page := tmp_path / "page.html")
    seen = json.loads(title_in_a_frame(page, tmp_path, CLICKS))
    assert seen["width"] <= 390
    assert seen["opened"] == [n for n, row in enumerate(before, 1) if row["azmat_review"] == "yes"]
    assert (seen["lacking"], seen["lit"]) == ([2, 3, 4], "It snowed.")
    (checked := tmp_path / "checked.csv").write_text(unquote(seen["file"]), "utf-8", newline="")
    after, messages = run("mark", checked, *flags)
    assert [row["hers"] for row in after] == ["1", "2", "none", "", ""]
    assert after[2]["recall"] == before[2]["recall"] == f"'{texts[2]}"
    assert "held-out kappa against your 3 marked rows" in messages
