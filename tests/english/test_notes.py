import pytest

from azmat.english.corrections import Typos, corrections, text_notes
from azmat.english.frequency import is_foreign
from azmat.english.wordnet import WordNet
from azmat.resources.wordnet import fetch_wordnet


@pytest.fixture(scope="module")
def typos():
    suspects = Typos(WordNet(fetch_wordnet())).suspects
    return lambda text, other: corrections(suspects(text), text, other)


@pytest.mark.parametrize(
    "pair",
    [
        *("passwrod password", "recieve receive", "teh the", "definately definitely"),
        *("freind friend", "adress address", "accountt account", "hosptal hospital"),
        *("seperate separate", "becuase because", "wierd weird", "thier their", "untill until"),
    ],
)
def test_a_typo_is_read_as_the_other_sentences_word(typos, pair):
    typo, word = pair.split()
    assert typos(f"I wrote {typo}.", f"I wrote {word}.") == {typo: word}
    assert typos(f"I wrote {word}.", f"I wrote {typo}.") == {}


@pytest.mark.parametrize(
    "pair",
    [
        *("dessert desert", "causal casual", "gorse horse", "mousse mouse", "trail trial"),
        *("Marla Maria", "prostrate prostate", "cacti cactus", "wader water", "hoses houses"),
        *("h264 h265", "tsp tip", "passwrod passwrod", "whittled whistled", "fave wave"),
    ],
)
def test_real_words_and_names_stay(typos, pair):
    a, b = pair.split()
    assert typos(f"I saw {a}.", f"I saw {b}.") == {}
    assert typos(f"{a} it is", f"{b} it is") == {}


@pytest.mark.parametrize("word", ["demining", "passwrod", "retweeded", "defunding"])
def test_a_rare_word_stays_unless_the_other_sentence_has_its_neighbour(typos, word):
    assert typos(f"They spoke of {word}.", "They spoke of clearing mines.") == {}


@pytest.mark.parametrize(
    "text",
    [
        *("Ein Kellner bringt eine Rechnung.", "Ein Pilot repariert eine Lampe.", "Das ist gut."),
        *("Le chat dort sur le canapé.", "El perro come carne.", "Il treno è in ritardo."),
        *("De man leest een boek.", "O menino joga futebol.", "Jag har en hund."),
        *("Der Hund schläft.", "Une femme coupe un oignon.", "Nie wiem, gdzie on jest."),
        *("Собака спит.", "猫が寝ている。", "الولد يلعب"),
    ],
)
def test_other_languages_are_noticed(text):
    assert is_foreign(text)


@pytest.mark.parametrize(
    "text",
    [
        *("Merkel, Hollande meet in Berlin", "Ludwig van der Waals", "Rio de Janeiro", "🍕"),
        *("Bayern München Beat Borussia Mönchengladbach", "Syria rebels seize Deir al-Zor"),
        *("Miguel de la Madrid dies", "It is de facto an ad hoc rule", "α = 5", "lol ok thx"),
        *("Ursula von der Leyen", "We ate chili con carne", "Oscar de la Renta"),
    ],
)
def test_headlines_names_and_loans_are_not(text):
    assert not is_foreign(text)


def test_notes_say_what_was_done():
    assert text_notes("The bridge is closed & safe.", {}, "the first sentence") == []
    assert text_notes("<b>Das ist gut</b>", {"teh": "the"}, "the first sentence") == [
        "read 'teh' as 'the' in the first sentence",
        "removed markup from the first sentence",
        "the first sentence does not look like English, so the score means little",
    ]
