"""How the shipped models score text that differs in spelling alone, or in little but meaning."""

import pytest

import azmat

SAME = [
    *(("She is not here.", f"She {word} here.") for word in ("ISN'T", "isn´t", "isn`t", "isnʼt")),
    ("They do not agree.", "They DON‘T agree."),
    ("The office is open.", "The oﬃce is open."),
    ("The first flight is full.", "The ﬁrst ﬂight is full."),
    ("The shop is open.", "The ｓｈｏｐ is ｏｐｅｎ."),
    ("The defence centre cancelled the programme.", "The defense center canceled the program."),
    ("My neighbour's favourite colour is grey.", "My neighbor's favorite color is gray."),
    ("School starts in September.", "School starts in Sept."),
    ("Dr. Lee advises the govt.", "Doctor Lee advises the government."),
]
MARKUP = [
    ("<p>The bridge is <b>closed</b>.</p>", "The bridge is closed."),
    ("We sell fish &amp; chips.", "We sell fish and chips."),
    ('Read <a href="/a">the report</a>&nbsp;today.', "Read the report today."),
]
# A sentence, a quantity, the same in another spelling, and another quantity.
QUANTITIES = [
    ("The hall seats {} people.", "200", "two hundred", "300"),
    ("The city has {} residents.", "2 million", "2,000,000", "2 billion"),
    ("The can holds {}.", "330ml", "330 ml", "500 ml"),
    ("We walked {} today.", "5km", "five kilometres", "8 km"),
    ("She finished in {} place.", "3rd", "third", "fifth"),
    ("The train leaves at {}.", "3pm", "15:00", "3am"),
    ("She was born on {}.", "1980-01-12", "12 January 1980", "1980-12-01"),
    ("The law passed on {}.", "March 4, 2011", "4th of March 2011", "2011-04-03"),
]
NUMBERS = [
    ("Due on 1/23", "Due on 12/3"),
    ("Install version 2.1.10 now.", "Install version 2.11.0 now."),
    ("The rod measures 1,5 inches.", "The rod measures 15 inches."),
    ("The result is 8.", "The result is –8."),
]
MARKS = [
    ("Great service :)", "Great service :("),
    ("The food was 👍", "The food was 👎"),
    ("3 - 2", "3 * 2"),
    ("a = b", "a != b"),
    ("x < y", "x >= y"),
    ("I program in C.", "I program in C#."),
]
TYPOS = [
    ("I forgot my {}.", "passwrod", "password"),
    ("Did you {} the parcel?", "recieve", "receive"),
    ("He drove to the {}.", "hosptal", "hospital"),
]


@pytest.fixture(scope="module", params=["static", "contextual"])
def model(request):
    return azmat.load(request.param)


def scored(model, a, b):
    (result,) = model.stream([(a, b)])
    return result.score, " ".join(result.notes)


@pytest.mark.parametrize("pair", SAME)
def test_spelling_costs_nothing(model, pair):
    assert scored(model, *pair) == (pytest.approx(5), "")


@pytest.mark.parametrize("word", ["ISN'T", "isn´t", "isn‘t"])
def test_an_oddly_written_negation_counts(model, word):
    odd, plain = model.score([("She is here.", f"She {w} here.") for w in (word, "is not")])
    assert odd == pytest.approx(plain, abs=0.01)
    assert odd < 4.5


@pytest.mark.parametrize("pair", MARKUP)
def test_markup_is_removed_with_a_note(model, pair):
    score, notes = scored(model, *pair)
    assert score == pytest.approx(5)
    assert "markup" in notes


@pytest.mark.parametrize(("frame", "one", "same", "other"), QUANTITIES)
def test_a_quantity_counts_by_its_value(model, frame, one, same, other):
    alike, unlike = model.score([(frame.format(one), frame.format(q)) for q in (same, other)])
    assert alike == pytest.approx(5)
    assert unlike < 4.6


@pytest.mark.parametrize("pair", NUMBERS + MARKS)
def test_marks_that_carry_meaning_count(model, pair):
    assert model.score([pair])[0] < 4.6


@pytest.mark.parametrize(("frame", "typo", "word"), TYPOS)
def test_a_typo_is_forgiven_with_a_note(model, frame, typo, word):
    score, notes = scored(model, frame.format(word), frame.format(typo))
    assert score > 4
    assert f"read {typo!r} as {word!r}" in notes


@pytest.mark.parametrize("words", [("dessert", "desert"), ("horse", "house"), ("trail", "trial")])
def test_real_words_a_letter_apart_stay_different(model, words):
    score, notes = scored(model, *(f"I liked the {word}." for word in words))
    assert score < 4
    assert not notes


@pytest.mark.parametrize(
    ("a", "b", "is_noted"),
    [
        ("Ein Kellner bringt eine Rechnung.", "Ein Pilot repariert eine Lampe.", True),
        ("The cat sleeps.", "Le chat dort sur le canapé.", True),
        ("Собака спит.", "A dog sleeps.", True),
        ("Merkel, Hollande meet in Berlin", "Syria rebels seize Aleppo airbase", False),
        ("Ursula von der Leyen", "Rio de Janeiro", False),
    ],
)
def test_another_language_gets_a_note(model, a, b, is_noted):
    assert ("English" in scored(model, a, b)[1]) == is_noted
