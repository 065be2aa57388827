import pytest

from azmat.english.clauses import mood, negations, particles, slots
from azmat.systems.additive.contraries import quantifier_gap
from azmat.trees.tree import Dependencies


@pytest.fixture
def parse(parser):
    return lambda text: next(parser.parse([text])).dependencies


@pytest.mark.parametrize(
    ("text", "word", "role", "governor"),
    [
        ("The baker was sent a letter by the nurse.", "baker", "to", "sent"),
        ("The baker was sent a letter by the nurse.", "nurse", "agent", "sent"),
        ("She fed the cat and the dog.", "dog", "patient", "fed"),
        ("There is a man playing a guitar.", "man", "agent", "playing"),
        ("The tailor lives next to a vet.", "vet", "agent", "lives"),
        ("She mixed the flour with the sugar.", "sugar", "patient", "mixed"),
        ("The old dog barked.", "old", "modifier", "dog"),
    ],
)
def test_slots(parse, text, word, role, governor):
    parsed = parse(text)
    found, at = slots(parsed), parsed.words.index(word)
    assert (found.roles[at], parsed.words[found.governors[at]]) == (role, governor)


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("She does not swim.", ["swim"]),
        ("No student passed.", ["passed"]),
        ("He is not happy.", ["happy"]),
        ("There is no man playing a guitar.", ["playing"]),
        ("He refused to sign.", ["sign"]),
        ("She left without her coat.", ["coat"]),
        ("It is false that plants make salt.", ["make"]),
        ("It is not true that plants make salt.", ["make"]),
        ("Plants make sugar but not salt.", ["salt"]),
        ("He failed the test.", []),
        ("It is not only cheap.", []),
    ],
)
def test_negations(parse, text, denied):
    parsed = parse(text)
    assert [parsed.words[word] for word in negations(parsed).values()] == denied


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["It is locked?", "Is it locked?", "is it locked", "Locked?"], 1),
        (["It is locked.", "it is locked", "Locked!"], -1),
        (["Who locked it?", "locked doors", "It is locked. Is it?"], 0),
    ],
)
def test_mood(parse, texts, expected):
    assert [mood(parse(text)) for text in texts] == [expected] * len(texts)


def test_particles_may_stand_apart_and_are_not_prepositions(parse):
    assert particles(parse("Turn the light off.")) == {0: 3}
    assert particles(parse("She lives in Rome.")) == {}


def test_quantifiers_differ_by_their_distance_on_one_scale():
    others = ("every", "most", "some", "never", "dog")
    assert [quantifier_gap("all", other) for other in others] == [0, 0.5, 1, 0, 0]


@pytest.mark.parametrize(
    ("text", "labels", "role"),
    [
        ("he called Bob", "nsubj ROOT oprd", "patient"),
        ("they remain friends", "nsubj ROOT oprd", ""),
        ("he called him Bob", "nsubj ROOT dobj oprd", ""),
        ("he was called Bob", "nsubjpass auxpass ROOT oprd", ""),
    ],
)
def test_a_predicative_noun_that_describes_no_object_is_the_object(text, labels, role):
    words, labels = tuple(text.split()), tuple(labels.split())
    heads = tuple(-1 if label == "ROOT" else labels.index("ROOT") for label in labels)
    upos = tuple("VERB" if label == "ROOT" else "PROPN" for label in labels)
    parse = Dependencies(words, words, upos, ("",) * len(words), heads, labels, "clearnlp")
    assert slots(parse).roles[-1] == role
