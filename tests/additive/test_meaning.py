"""How the shipped models score who did what to whom, on single cases and on generated sentences."""

from itertools import combinations, permutations

import numpy as np
import pytest

import azmat
from azmat.experiment.stages.inputs import minimal_pairs

# A sentence, one that means the same or nearly, and one that must score clearly lower.
ORDERED = [
    (
        "The nurse sent the pilot to the baker.",
        "The pilot was sent to the baker by the nurse.",
        "The baker sent the nurse to the pilot.",
    ),
    (
        "Plants take in carbon dioxide and release oxygen.",
        "Plants absorb carbon dioxide and give off oxygen.",
        "Plants take in oxygen and release carbon dioxide.",
    ),
    (
        "She washed the plates and dried the cups.",
        "She dried the cups and washed the plates.",
        "She washed the cups and dried the plates.",
    ),
    (
        "The red car hit the blue car.",
        "The blue car was hit by the red car.",
        "The blue car hit the red car.",
    ),
    ("We flew from Oslo to Rome.", "We flew to Rome from Oslo.", "We flew from Rome to Oslo."),
    ("Acme Buys Initech", "Initech Bought By Acme", "Initech Buys Acme"),
    ("Ann sold a car to Bob.", "Bob bought a car from Ann.", "Ann bought a car from Bob."),
    ("Ann is taller than Bob.", "Bob is shorter than Ann.", "Bob is taller than Ann."),
    ("He is not happy.", "He is unhappy.", "He is happy."),
    (
        "All students passed the exam.",
        "Every student passed the exam.",
        "Some students passed the exam.",
    ),
    ("She always walks to work.", "She usually walks to work.", "She never walks to work."),
    ("He failed to lock the door.", "He did not lock the door.", "He locked the door."),
    (
        "The fisherman lost his boat in the storm.",
        "The angler lost his vessel during the storm.",
        "storm boat fisherman lost",
    ),
    (
        "The teacher gave the children a difficult test.",
        "The teacher gave the kids a hard exam.",
        "test children difficult teacher gave",
    ),
    ("Prices went up in March.", "Prices rose in March.", "Prices went down in March."),
    ("Please turn on the light.", "Please turn the light on.", "Please turn off the light."),
    ("She voted for the bill.", "She voted in favor of the bill.", "She voted against the bill."),
    ("Sales went up last year.", "Sales increased last year.", "Sales went down last year."),
    (
        "We left before the concert.",
        "We departed prior to the concert.",
        "We left after the concert.",
    ),
    ("How do I log in?", "How do I sign in?", "How do I log out?"),
    ("He gave up smoking.", "He quit smoking.", "He took up smoking."),
    ("The door is locked.", "The door is bolted.", "Is the door locked?"),
    ("She likes tea.", "She enjoys tea.", "Does she like tea?"),
    ("The dog chased the cat.", "The cat was chased.", "The dog was chased."),
    ("We flew from Oslo to Rome.", "We flew from Oslo to Paris.", "We flew from Rome to Paris."),
    (
        "The lamp went out because the wire broke.",
        "The lamp went out since the wire snapped.",
        "The wire broke because the lamp went out.",
    ),
    ("We had soup instead of rice.", "We had soup, not rice.", "We had rice instead of soup."),
    ("Please call, Anna.", "Anna, please phone.", "Please call Anna."),
    (
        "It was not cold.",
        "The trip was pleasant, and it was not cold.",
        "The trip was not pleasant, and it was cold.",
    ),
]
LIBRARY = (
    "The city library opened in 1921. It holds more than two million books. Readers can borrow ten"
    " titles at a time. The reading room is quiet. A new wing for children was added last year."
)
FOOTBALL = (
    "The home team won on Saturday. Their striker scored twice in the second half. The goalkeeper"
    " saved a late penalty. Fans sang after the final whistle. The coach praised his defenders."
)
BOUNDED = [
    ("The nurse sent the pilot to the baker.", "The baker sent the nurse to the pilot.", 0, 3),
    ("The coach books the trip.", "The book coaches the trip.", 0, 3),
    ("Dog bites man", "Man bites dog", 0, 3),
    ("The tailor lives next to a vet.", "The vet lives next to a tailor.", 4, 5),
    ("Cats are similar to tigers.", "Tigers are similar to cats.", 4, 5),
    ("Tom is a cousin of Mary.", "Mary is a cousin of Tom.", 4, 5),
    ("The pilot shook hands with the mayor.", "The mayor shook hands with the pilot.", 4, 5),
    ("The carpenter spoke to the judge.", "The judge spoke to the carpenter.", 0, 3),
    ("Bees collect nectar and make honey.", "Bees collect honey and make nectar.", 0, 3.5),
    ("Ann married Bob.", "Bob married Ann.", 4, 5),
    ("He failed to lock the door.", "He did not lock the door.", 4, 5),
    ("She was unable to attend the meeting.", "She did not attend the meeting.", 4, 5),
    ("Paris is the capital", "The capital is Paris", 4, 5),
    ("Ann sold the car to Bob", "Bob bought the car from Ann", 4, 5),
    ("He broke the cup.", "The cup broke.", 3.5, 5),
    ("Do you sleep well?", "I sleep well.", 3.2, 5),
    ("Yes.", "No.", 0, 2),
    ("🍕", "🚗", 0, 2),
    (LIBRARY, FOOTBALL, 0, 1),
]
QUESTION = [("The door is locked.", f"The door is {end}") for end in ("bolted.", "locked?")]
PEOPLE = ["farmer", "dentist", "singer", "soldier", "waiter", "lawyer", "tourist", "student"]
VERBS = ["follow", "thank", "call", "help", "warn", "visit", "push", "blame"]
OPPOSITES = [("old", "young"), ("tall", "short"), ("rich", "poor"), ("happy", "unhappy")]
PLACES = ["garden", "station", "kitchen", "village", "library"]
CHANGES = ("swap", "negation", "opposite", "place", "addition")


@pytest.fixture(scope="module", params=["static", "contextual"])
def model(request):
    return azmat.load(request.param)


class Frame:
    """Who did what to whom, and where."""

    def __init__(self, seed):
        random = np.random.default_rng(seed)
        self.agent, self.patient, self.third = random.permutation(PEOPLE)[:3]
        self.verb, self.adjectives = random.choice(VERBS), random.choice(OPPOSITES)
        self.past, self.places = self.verb.removesuffix("e") + "ed", random.permutation(PLACES)

    def sentence(self, changes=()):
        people = [f"{self.adjectives[int('opposite' in changes)]} {self.agent}", self.patient]
        agent, patient = people[::-1] if "swap" in changes else people
        verb = f"did not {self.verb}" if "negation" in changes else self.past
        place, when = self.places[int("place" in changes)], " after lunch" * ("addition" in changes)
        return f"The {agent} {verb} the {patient} in the {place}{when}."

    def rewordings(self):
        agent, patient = f"{self.adjectives[0]} {self.agent}", self.patient
        past, place, third = self.past, self.places[0], self.third
        yield self.sentence(), f"The {patient} was {past} by the {agent} in the {place}."
        yield self.sentence(), f"In the {place}, the {agent} {past} the {patient}."
        both = f"the {patient} and the {third}", f"the {third} and the {patient}"
        yield tuple(f"The {agent} {past} {it}." for it in both)
        yield tuple(f"{it.capitalize()} {past} the {agent}." for it in both)


@pytest.mark.parametrize(("sentence", "same", "other"), ORDERED)
def test_the_same_meaning_scores_above_another(model, sentence, same, other):
    high, low = model.score([(sentence, same), (sentence, other)])
    assert high > low + 0.2


@pytest.mark.parametrize(("a", "b", "least", "most"), BOUNDED)
def test_a_score_lies_where_people_would_put_it(model, a, b, least, most):
    assert least <= model.score([(a, b)])[0] < most


def test_swaps_and_negations_score_well_below_passives(model):
    pairs = minimal_pairs()
    scores = pairs.assign(score=model.score(pairs[["a", "b"]]))
    scores = scores.pivot(index="frame", columns="kind", values="score")
    assert (scores["passive"] - scores[["role swap", "negation"]].max(axis=1)).min() > 0.5


def changed_roles(seed):
    """Twice: a sentence with one whose shared word keeps its role, then with one where it moves."""
    frame = Frame(seed)
    a, b, new = frame.agent, frame.patient, frame.third
    first, *others = (
        f"The {agent} {frame.past} the {patient}."
        for agent, patient in [(a, b), (a, new), (b, new), (new, b), (new, a)]
    )
    return [(first, other) for other in others]


def test_a_changed_role_costs_though_no_shared_word_takes_it(model):
    scores = model.score([pair for seed in range(60) for pair in changed_roles(seed)])
    assert min(scores[::2] - scores[1::2]) > 0.2


def test_the_default_model_keeps_that_order_and_a_questions():
    pairs = [pair for seed in range(30) for pair in changed_roles(seed)]
    scores = azmat.load("entailment").score(pairs + QUESTION)
    assert min(scores[::2] - scores[1::2]) > 0


def test_a_question_mark_alone_costs_more_than_a_paraphrase(model):
    paraphrase, question = model.score(QUESTION)
    assert question < paraphrase - 0.2


def test_a_question_needs_no_question_mark(model):
    pairs = [("is the door locked", "Is the door locked?"), ("Feeling tense", "Feeling tense?")]
    assert model.score(pairs).tolist() == [5, 5]


def test_a_negation_counts_only_in_the_clause_that_is_shared(model):
    idea = "It could have been much colder"
    texts = (
        "The trip was not pleasant, but it could have been much colder",
        "The trip was pleasant, but it could not have been much colder",
    )
    parts = (model.explain(idea, text).contributions for text in texts)
    aside, denial = (sum(p.value for p in found if p.name == "negation") for found in parts)
    assert denial < -0.2 < -0.05 < aside


def test_an_opposite_elsewhere_cancels_no_negation(model):
    others = ["A woman is not playing", "A woman is playing", "A man is not playing"]
    both, *single = model.score([("A man is playing a guitar", f"{it} a guitar") for it in others])
    assert both < min(single) - 0.2


@pytest.mark.parametrize("seed", range(12))
def test_a_further_difference_does_not_raise_a_score(model, seed):
    frame = Frame(seed)
    sets = [frozenset(it) for size in range(4) for it in combinations(CHANGES, size)]
    pairs = [(frame.sentence(), frame.sentence(changes)) for changes in sets]
    scores = dict(zip(sets, model.score(pairs), strict=True))
    rises = [
        (frame.sentence(changes), change)
        for changes in sets
        for change in changes
        if scores[changes] > scores[changes - {change}]
    ]
    assert not rises


@pytest.mark.parametrize("seed", range(4))
def test_nor_does_one_in_the_other_sentence(model, seed):
    frame = Frame(seed)
    plain, longer = frame.sentence(), frame.sentence().replace(".", " with great care.")
    others = [frame.sentence([it, *more]) for it in CHANGES[:3] for more in ([], ["addition"])]
    before, after = (model.score([(it, other) for other in others]) for it in (plain, longer))
    assert all(np.less(after, before))


@pytest.mark.parametrize(
    ("frame", "items"),
    [
        ("She bought {}, {} and {}.", ("red apples", "ripe pears", "sweet plums")),
        ("He packed {}, {} and {}.", ("a tent", "a gas stove", "a road map")),
        ("He {}, {} and {}.", ("washed the car", "mowed the lawn", "painted the fence")),
        ("Blood carries oxygen to {}, {} and {}.", ("the brain", "the lungs", "the muscles")),
        ("Then {}, {} and {} came to the party.", ("my sister", "her husband", "their son")),
    ],
)
def test_the_items_of_a_list_may_come_in_any_order(model, frame, items):
    first, *others = (frame.format(*order) for order in permutations(items))
    for other in others:
        explanation = model.explain(first, other)
        assert explanation.score > 4.3 and explanation.a_covered > 0.9, other


def test_the_items_of_a_list_keep_their_own_modifiers(model):
    first = "She bought red apples, ripe pears and sweet plums."
    assert (
        model.explain(first, "She bought sweet apples, ripe pears and red plums.").a_covered < 0.5
    )


@pytest.mark.parametrize("seed", range(12))
def test_a_passive_a_moved_adjunct_or_reordered_conjuncts_cost_little(model, seed):
    frame = Frame(seed)
    assert min(model.score(list(frame.rewordings()))) > 4.3
    assert model.score([(frame.sentence(), frame.sentence(["swap"]))])[0] < 3.5
