import pytest
from pytest import approx
from wordfreq import word_frequency

from azmat.english.frequency import frequency, word_weights
from azmat.english.normalisation import normalise_english, source_spans
from azmat.english.tokens import canonical, is_word


@pytest.fixture(scope="module")
def read(parser):
    def read(text):
        parse = next(parser.parse([normalise_english(text)])).dependencies
        assert all(
            start < end for start, end in source_spans(text, normalise_english(text), parse.words)
        )
        tokens = zip(parse.words, parse.lemmas, parse.upos, strict=True)
        return [canonical(*token) for token in tokens if is_word(token[0])]

    return read


@pytest.mark.parametrize(
    ("kind", "a", "b"),
    [
        *(("symbol", *p) for p in [(":)", ":("), (":-/", ":|"), ("👍🏽", "👎🏽"), ("C++", "C#")]),
        *(("symbol", *p) for p in [("3 - 2", "3 * 2"), ("a = b", "a != b"), ("x<y", "x<=y")]),
        *(("quantity", *p) for p in [("1/23", "12/3"), ("2.1.10", "2.11.0"), ("1,5", "15")]),
        *(("quantity", *p) for p in [("8", "–8"), ("3am", "3pm"), ("Python 3.1", "Python 3.10")]),
        ("quantity", "2 million", "2 billion"),
        ("quantity", "the 3rd house", "the fourth house"),
        ("quantity", "12345678901234567890", "12345678901234567891"),
    ],
)
def test_one_token_of_the_right_kind_tells_them_apart(read, kind, a, b):
    pairs = zip(read(f"We got {a} today"), read(f"We got {b} today"), strict=True)
    assert [(x.kind, y.kind) for x, y in pairs if x.form != y.form] == [(kind, kind)]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Great :-)", "Great :))"),
        ("Great 👍🏽", "Great 👍"),
        ("It's here - now!", "It is here, now."),
        ("I'd go", "I would go"),
        ("She's been here", "She has been here"),
        ("It rose by +8", "It rose by 8.0"),
        ("Take 1.", "Take one."),
    ],
)
def test_spellings_that_normalisation_leaves_get_one_form(read, a, b):
    assert [token.form for token in read(a)] == [token.form for token in read(b)]


@pytest.mark.parametrize(
    ("split", "full"),
    [("ca n't", "can not"), ("Wo n’t", "will not"), ("we 'll", "we will"), ("gon na", "going to")],
)
def test_a_split_contraction_weighs_as_its_words(split, full):
    assert word_weights(split.split()) == approx(word_weights(full.split()))


def test_other_words_keep_their_frequency():
    assert word_weights(["CA", "law"])[0] > 0.9
    assert frequency("n't") == word_frequency("n't", "en")  # as the first models were fitted
