import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from azmat.english.normalisation import has_markup, normalise_english, source_spans
from azmat.text import normalise

# The canonical spelling, then others.
SPELLINGS = [
    (
        "She is not here.",
        "She ISN'T here.",
        "She isnt here.",
        *(f"She isn{a}t here." for a in "´`‘ʼ’"),
    ),
    ("I cannot go", "I CAN'T go", "I can`t go", "I can not go", "I CANNOT go"),
    ("Do not say we will not", "Don't say we WON´T"),
    ("She is not here, it has been said", "She'S not here, it's been said"),
    ("We are sure it's his", "We'RE sure it´S his"),
    ("The office is fine 12", "The oﬃce is ﬁne 12", "Ｔｈｅ ｏｆｆｉｃｅ is 𝐟𝐢𝐧𝐞 １２"),
    ("The bridge is closed.", "<p>The bridge is <b>closed</b>.</p>", "The bridge<br/>is closed."),
    ("See the map", 'See <a href="/x?a=1">the map</a>', "See [the map](https://a.org/b)"),
    ("It is red", "It is [b]red[/b]", "It is **red**", "It&nbsp;is <!-- x --> red"),
    ("Tom and Ann's", "Tom &amp; Ann&#39;s", "Tom &amp;amp; Ann&rsquo;s", "Tom & Ann's"),
    ("200 men", "two hundred men", "Two Hundred men", "2 hundred men"),
    ("105 men", "a hundred and five men", "one hundred five men"),
    ("2000000 men", "2 million men", "2,000,000 men", "two million men"),
    ("1500000000", "1.5 billion", "1.5bn", "one point five billion"),
    ("2000000000000", "two trillion", "2 trillion"),
    ("500000", "half a million", "five hundred thousand"),
    ("24 eggs", "two dozen eggs", "twenty-four eggs"),
    ("between 200 and 300", "between two hundred and three hundred"),
    ("2/3 of us", "two thirds of us", "two-thirds of us", "⅔ of us"),
    ("for one hour", "for 1 hour", "for 1hr", "for one hr"),
    ("$3000000000", "$3 bn", "$3B"),
    ("2000000 to 3000000", "2-3 million", "2 to 3 million", "2 million to 3 million"),
    (
        "300000 users",
        "300k users",
        "300 000 users",
        "3 hundred thousand users",
        "300 thouſand users",
    ),
    ("May 4, 2020 at 12:00", "2020-05-04T12:00", "4 May 2020 at noon"),
    ("1 1/2 cups", "1½ cups"),
    ("the third and 21st", "the 3rd and twenty-first"),
    ("the 40th time", "the fortieth time"),
    ("it is -8", "it is –8", "it is −8", "it is minus eight"),
    ("of 0.5", "of .5", "of 0.50"),
    ("$2000000", "$2m", "$2 million", "two million dollars", "2,000,000 USD"),
    ("up 5%", "up five percent", "up 5 per cent", "up 5 %"),
    ("330 milliliters", "330ml", "330 ml", "330 mL", "330 millilitres"),
    ("5 kilograms", "5kg", "5 KG", "5 kgs", "five kilograms"),
    ("100 m", "100m", "100 metres"),
    ("16 gigabytes", "16GB", "16 gb"),
    ("6 feet at 30 miles per hour", "6ft at 30mph"),
    ("20 degrees Celsius", "20°C", "20 ℃"),
    ("at 15:00.", "at 3pm.", "at 3 p.m.", "at 3:00 PM.", "at three pm."),
    ("at 9:30 today", "at 9.30am today", "at 09:30 today", "at 9:30 a.m. today"),
    ("on January 12, 1980.", "on 1980-01-12.", "on 12 January 1980.", "on Jan. 12th, 1980."),
    ("on March 23, 2001", "on 23/03/2001", "on 3/23/2001", "on the twenty-third of March, 2001"),
    ("on May 1", "on the first of May", "on 1 May", "on May 1st"),
    ("The defense center canceled the program.", "The defence centre cancelled the programme."),
    ("Color pummeled the snowplows", "Colour pummelled the snowploughs"),
    ("at 50 kilometers per hour", "at 50 km/h", "at 50kmph", "at 50 KPH", "at 50 km/hr"),
    ("a 5 kilowatts motor", "a 5 kW motor", "a 5 KW motor", "a 5kw motor"),
    ("used 3 kilowatt hours", "used 3 kWh", "used 3 KWH", "used 3 Kwh"),
    ("Take 500 milligrams daily", "Take 500 mg daily", "Take 500 MG daily", "Take 500MG daily"),
    ("a 2 terabytes drive", "a 2 TB drive", "a 2TB drive"),
    ("100 Mb at 300 Nm", "100Mb at 300Nm"),
    ("January 12, 2020", "12 JAN 2020"),
    ("5 milligrams per kilogram", "5 mg/kg"),
    ("9 meters per second", "9 m/s", "nine metres per second"),
    ("5 grams of salt", "5g of salt", "5 g of salt"),
    ("on May 22.", "on the twenty second of May.", "on May twenty-second.", "on 22 May."),
    ("her 60th and his 160th", "her sixtieth and his one hundred and sixtieth"),
    ("the 21st century", "the twenty first century", "the twenty-first century"),
    ("a 30-second wait", "a thirty-second wait"),
    ("20 first graders", "twenty first graders"),
    ("100 first-year students", "one hundred first-year students"),
    ("At one point 5 men left", "At one point five men left"),
    ("2500000 men", "two and a half million men"),
    ("at 9:30 sharp", "at 9.30 am sharp"),
    ("10^2", "10<sup>2</sup>"),
    (
        "I feel lonely.",
        *(f"{label} I feel lonely." for label in ("3.", "14)", "(7)", "[2]", "Q3:", "q12.", "b)")),
        *(f"{label} I feel lonely." for label in ("Item 4 -", "iv.", "2.1", "9a.", "#9.", "•")),
        *(
            "3.I feel lonely.",
            "3\tI feel lonely.",
            "3 - I feel lonely.",
            "<p>3. I feel lonely.</p>",
        ),
    ),
    ("in September.", "in Sept.", "in Sep."),
    ("on Tuesday we met Doctor Lee", "on Tues. we met Dr. Lee"),
    ("the government in Fresno, California said", "the govt. in Fresno, Calif. said"),
    ("on Main Street.", "on Main St."),
    ("a ≠ b", "a != b", "a!=b"),
    ("3 × 2 − 1", "3*2 - 1", "3 * 2 minus 1"),
    ("I use C♯.", "I use C#."),
]
UNCHANGED = [
    *("one of them", "No one came", "a second chance", "Wait one second", "the first May election"),
    *("Only 5 may march", "They march 20 miles", "a < b > c", "List<String> x", "x<y and z>w"),
    *("He said [sic] so", "AT&T and R&D; too", "several hundred men", "hundreds of millions"),
    *(
        "nineteen eighty",
        "2 cats in 3 days",
        "5 in the box",
        "the 1980s",
        "a 5G phone",
        "a 1983 TV film",
        "a 2009 MG",
        "several thousand third parties",
        "10²",
    ),
    *("Jan sat in the sun.", "We met Jan.", "Yes, Miss.", "to St. Louis", "her analyses"),
    *("1/23", "12/3", "2.1.10", "2.11.0", "1,5", "1,2345", "Python 3.10", "1/2/1980"),
    *("1980-13-45", "10-20", "1990 - 1995", "well - fine", "the cant of it", "I am 5", "<br>"),
    *("20 MS patients", "300 Nm", "100 Mb", "a 5 kb gene", "5 mM salt", "5 Mg", "3 HR managers"),
    *("2 ML models", "20 TB patients", "a 5g phone", "a 4k screen", "ran a 10k", "2 gals"),
    *("P = 2l + 2w", "10 W 42nd Street", "5 km^2", "5% APR", "an OCT scan", "the AUG codon"),
    *("COVID-19. It spreads", "2 PM candidates", "Seat 12L", "Figure 3g", "5 Elm Dr. Springfield"),
    *("VS Code", "Gen Alpha", "on Elm Dr. Then we left", "I met Jan 5 times", "5 august men"),
    *("the thirty-second ad", "one third grader", "tested negative 3 times", "x minus 8"),
    *("pages 10 - 20", "at 10.30", "She sat tranquilly", "monologues", "a cheque", "in Tyre"),
    *("Phineas Gage", "3.5", "3 men left", "42.", "12. Because 3 × 4 is 12", "1984. A year"),
    *("E. coli grows", "J. Smith left", "v. good", "B. It is heavier", "Q3 profits rose"),
    *("3 In 10 Agree", "CO2. It is a gas", "3.5 is more", "10:30 is late", "- 5 is less"),
]


@pytest.mark.parametrize("spellings", SPELLINGS, ids=lambda spellings: spellings[0])
def test_spellings_of_one_thing_become_one_string(spellings):
    assert [normalise_english(text) for text in spellings] == [spellings[0]] * len(spellings)


@pytest.mark.parametrize("text", UNCHANGED)
def test_ordinary_text_is_left_alone(text):
    assert normalise_english(text) == text
    assert not has_markup(text)


def test_different_quantities_stay_different():
    texts = [
        *("2 million", "2 billion", "8", "–8", "1,5", "15", "1.5", "3am", "3pm", "12am", "12pm"),
        *("1980-01-12", "1980-12-01", "5 mW", "5 MW", "5 mg", "5 kg", "3 - 2", "3 * 2", "3 / 2"),
        *(
            "100 Mb",
            "100 MB",
            "300 nm",
            "300 Nm",
            "5 mm",
            "5 mM",
            "5 Mbps",
            "5 MBps",
            "2 mV",
            "2 MV",
        ),
    ]
    assert len({normalise_english(text).lower() for text in texts}) == len(texts)


@pytest.mark.parametrize(
    ("text", "words", "sources"),
    [
        ("  A\tdog\u200b  ran.", "A dog ran .", ["A", "dog", "ran", "."]),
        ("<p>It <b>isn't</b> oﬀ</p>", "It is not off", ["It", "is", "n't", "oﬀ"]),
        ("two hundred cafe\u0301s", "200 cafés", ["two hundred", "cafe\u0301s"]),
        ("a do\xadg", "a dog", ["a", "do\xadg"]),
        ("a cafe\u0301", "a café", ["a", "cafe\u0301"]),
        ("330ml programme", "330 milliliters program", ["330", "ml", "programme"]),
        ("on 1980-01-12.", "on January 12 , 1980 .", ["on", *["1980-01-12"] * 4, "."]),
        ("It  isn't 3  -  2", "It is not 3 − 2", ["It", "is", "n't", "3", "-", "2"]),
        ("a ( b", "a -LRB- b", ["a", "", "b"]),
    ],
)
def test_words_are_traced_to_the_text_as_given(text, words, sources):
    assert [
        text[start:end] for start, end in source_spans(text, normalise_english(text), words.split())
    ] == sources


@pytest.mark.parametrize(
    ("text", "corrections", "corrected", "sources"),
    [
        ("two pasword  hints", {"pasword": "password"}, "2 password hints", "two|pasword|hints"),
        ("Add 2½ cups", {"2 1/2": "2.5"}, "Add 2.5 cups", "Add|2½|cups"),
        (
            "Half of 11/4",
            {"Half": "1 in 2", "1/4": "25%"},
            "1 in 2 of 11/4",
            "Half|Half|Half|of|11/4",
        ),
    ],
)
def test_corrections_are_applied_and_traced(text, corrections, corrected, sources):
    assert normalise_english(text, corrections) == corrected
    spans = source_spans(text, corrected, corrected.split())
    assert [text[start:end] for start, end in spans] == sources.split("|")


PIECES = [word for spellings in SPELLINGS for text in spellings for word in text.split()]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(PIECES) | st.just(" ") | st.text(max_size=3)),
    st.sampled_from(["", " "]),
)
def test_any_text_is_normalised_and_traced(pieces, joint):
    text = joint.join(pieces)
    normalised = normalise_english(text)
    assert normalised == " ".join(normalised.split())
    assert bool(normalised) == bool(normalise(text))
    spans = source_spans(text, normalised, normalised.split())
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert spans == sorted(spans)
