import pytest

import azmat
from azmat.english.corrections import respellings, text_notes
from azmat.english.normalisation import normalise_english

EQUAL = [
    ("The probability is {}.", "0.25", "1/4", "25%", "a quarter", "one fourth", "¼", "one in four"),
    ("The slope is {}.", "0.75", "3/4", "three quarters", ".75", "75 per cent", "6/8"),
    ("Add {} cups.", "2.5", "2 1/2", "2½", "two and a half", "5/2", "2 and 1/2"),
    ("{} of the seeds sprouted.", "50%", "Half", "One half", "1/2", "Fifty percent"),
    ("{} of us left.", "20%", "A fifth", "One-fifth", "2 out of 10"),
    ("It fell by {}.", "1/3", "a third", "one third"),
    ("It is {}.", "-0.5", "-1/2", "minus 0.5"),
    ("We waited {}.", "30 minutes", "half an hour", "0.5 h", "1800 sec"),
    ("We waited {}.", "an hour", "60 min"),
    ("We waited {}.", "2 days", "48 hrs"),
    ("It is {}.", "2", "6/3"),
    ("We ran {}.", "1 km", "1000 m", "1,000 metres"),
    ("It has {} users.", "5000", "5k", "5K"),
    ("She was born in {}.", "1984", "nineteen eighty-four"),
    ("She was born in {}.", "2012", "twenty twelve"),
    ("He is the {} president.", "42nd", "forty-second", "forty second"),
    ("I saw the {} advert.", "30-second", "thirty-second", "thirty second"),
    ("I paid by {}.", "check", "cheque"),
    ("{} bore me.", "Monologues", "Monologs"),
    ("It has a {} roof.", "gray", "grey"),
]
DIFFERENT = [
    ("It is {}.", "1/4", "1/5", "0.52", "25", "2.5%", "0.33", "1/3"),
    ("It is due on {}.", "1/2", "2/4", "0.5"),
    ("Her pressure is {}.", "120/80", "90/60"),
    ("It is in {} time.", "3/4", "6/8"),
    ("We lost the {}.", "second half", "50%"),
    ("{} left.", "100% of the voters", "1 of the voters"),
    ("It costs {}.", "$0.50", "50%"),
    ("It weighs {}.", "1 kg", "1000 m", "1000", "100 g"),
    ("I met {}.", "a third man", "1/3 man"),
    ("I met Mr {}.", "Grey", "Gray"),
    ("{} of us", "Half", "half"),
    ("It weighs a {}.", "tonne", "ton"),
]


def as_a_pair(a, b):
    first, second = normalise_english(a), normalise_english(b)
    return (
        normalise_english(a, respellings(first, second)),
        normalise_english(b, respellings(second, first)),
    )


def pairs(frame, *fillers):
    return [(frame.format(a), frame.format(b)) for a in fillers for b in fillers if a != b]


@pytest.mark.parametrize("case", EQUAL, ids=lambda case: case[1])
def test_two_forms_of_one_thing_get_one_spelling(case):
    for a, b in pairs(*case):
        first, second = as_a_pair(a, b)
        assert first == second


@pytest.mark.parametrize("case", DIFFERENT, ids=lambda case: case[1])
def test_different_things_keep_their_spellings(case):
    for a, b in pairs(*case):
        assert as_a_pair(a, b) == (normalise_english(a), normalise_english(b))


def test_a_respelling_is_no_typo():
    assert text_notes("Half of teh cheque", {"Half": "50%", "cheque": "check"}, "it") == []


def test_a_model_scores_by_value():
    model = azmat.load("static")
    same = [pairs(*case)[0] for case in EQUAL] + [("3. I feel lonely.", "14. I feel lonely.")]
    assert list(model.score(same)) == pytest.approx([5] * len(same))
    symbols = [("100 Mb", "100 MB"), ("300 Nm", "300 nm"), ("20 MS", "20 ms"), ("1/4", "1/5")]
    assert max(model.score([(f"We need {a}.", f"We need {b}.") for a, b in symbols])) < 4.6
