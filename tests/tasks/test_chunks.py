"""Chunks, their relations, points and coverage, with the shipped models."""

import json
import pickle
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from pytest import approx

from azmat import load
from azmat.systems.account import Account
from azmat.tasks.explain.explaining import account_for, chunk
from azmat.trees.sentence import Sentence
from azmat.trees.tree import Dependencies
from scripts.ists import (
    AlignedPair,
    TokenLink,
    f1_scores,
    outside_test_year,
    read_ists,
    token_links,
)
from scripts.train_aligner import fit_aligner
from tests.tasks.conftest import explain_all

HEART = (
    "The heart pumps blood to the lungs and the brain",
    "The heart does not pump any blood to the lungs",
)
BOAT = "The fisherman lost his boat in the storm."


def links(explanation):
    return {explanation.chunked.texts(link): link for link in explanation.chunks}


def test_it_says_what_is_missing_and_what_is_denied(static):
    found = links(static.explain(*HEART))
    assert {texts: link.relation for texts, link in found.items()} == {
        ("The heart", "The heart"): "same",
        ("pumps", "does not pump"): "opposite",
        ("blood", "any blood"): "same",
        ("to the lungs", "to the lungs"): "same",
        ("and", ""): "only-a",
        ("the brain", ""): "only-a",
    }
    assert found["the brain", ""].similarity is None
    assert found["the brain", ""].points < -0.1
    assert found["pumps", "does not pump"].points < -0.1
    assert found["The heart", "The heart"][3:6] == (5, False, 0)


@pytest.mark.parametrize("name", ["static", "static-1", "tests/released/0.1.0/trained-SUGA.azmat"])
def test_the_json_adds_up_for_any_model(azmat, name, request):
    name = request.config.rootpath / name if "/" in name else name
    found = json.loads(azmat("explain", *HEART, "--json", "--model", name))
    points = [link["points"] for link in found["chunks"]]
    assert found["intercept"] + sum(points) + found["other_points"] == approx(found["raw_score"])
    assert found["chunks"][0] == {
        "a": [0, 9],
        "b": [0, 9],
        "relation": "same",
        "similarity": 5,
        "role_changed": False,
        "points": 0,
    }
    assert (found["chunks"][1]["conflict"], found["a_covered"]) == ("negation", 0)
    if str(name).startswith("static"):
        assert abs(found["other_points"]) < -sum(points)
    else:
        assert not any(points)


def test_the_points_stay_with_their_words_in_either_order(static):
    a, b = "Zebras graze near the old barn.", "Antelopes graze."
    one, other = links(static.explain(a, b)), links(static.explain(b, a))
    assert {texts: it.points for texts, it in one.items()} == approx(
        {texts[::-1]: it.points for texts, it in other.items()}
    )
    assert one["near the old barn", ""].points < -0.1


def test_one_of_two_joined_nouns_can_be_missing(static):
    found = links(static.explain("She bought apples and milk.", "She bought apples."))
    assert found["milk", ""].relation == "only-a"


def test_letters_and_numbers_stay_with_what_they_name(static):
    found = links(
        static.explain(
            "switch y and bulb b are not connected to terminal 2",
            "Bulb B and switch Y are not connected to terminal 2.",
        )
    )
    assert [a for a, _ in found] == ["switch y and bulb b", "are not connected", "to terminal 2"]


def test_identical_sentences_cost_nothing(static):
    it = static.explain(BOAT, BOAT)
    assert {(link.relation, link.points) for link in it.chunks} == {("same", 0)}
    assert (it.a_covered, it.b_covered, it.other_points) == (1, 1, 0)


@pytest.mark.parametrize("name", ["static", "static-1"])
def test_offsets_point_into_the_text_as_given(name):
    a = "\ufeff  The cafe\u0301\tsells  two hundred cakes \U0001f370"
    b = "The caf\xe9 does\xadn't sell 200 cakes"
    found = load(name).explain(a, b).chunks
    assert [a[slice(*it.a)] for it in found if it.a][:2] == ["The cafe\u0301", "sells"]
    assert [b[slice(*it.b)] for it in found if it.b] == [
        "The café",
        "does\xadn't sell",
        "200 cakes",
    ]


def test_offsets_tell_an_accent_from_the_blanks_before_it(static):
    found = static.explain("Zoe sleeps", b := "Zoe sleeps.  e\u0301 ").chunks
    assert b[slice(*found[-1].b)] == "e\u0301"


def test_offsets_survive_a_mended_typo_and_markup(static):
    found = links(static.explain("I forgot my password.", "<p>I forgot my passwrod.</p>"))
    assert list(found) == [("I", "I"), ("forgot", "forgot"), ("my password", "my passwrod")]


@pytest.mark.parametrize(
    ("a", "b", "moved"),
    [
        ("The dog chased the cat.", "The cat chased the dog.", {"The dog", "the cat"}),
        ("The dog chased the cat.", "The cat was chased by the dog.", set()),
        ("The dog chased the cat.", "The dog was chased.", {"The dog"}),
        ("The door opened.", "He opened the door.", set()),
        ("The tailor lives next to a vet.", "The vet lives next to a tailor.", set()),
        ("Iron is heavier than wood.", "Wood is lighter than iron.", set()),
        ("The lamp is above the table.", "The table is below the lamp.", set()),
        ("The child hit the horse", "The child was hit by the horse", {"The child", "the horse"}),
        ("Dogs chase cats.", "Cats chase dogs.", {"Dogs", "cats"}),
        ("Smoking causes cancer.", "Cancer causes smoking.", {"Smoking", "cancer"}),
        ("Paris is the capital.", "The capital is Paris.", set()),
        ("Ann sold the car to Bob.", "Bob bought the car from Ann.", set()),
        (
            "Plants take in carbon dioxide and release oxygen.",
            "Plants take in oxygen and release carbon dioxide.",
            {"carbon dioxide", "oxygen"},
        ),
    ],
)
def test_roles(static, a, b, moved):
    it = static.explain(a, b)
    assert {texts[0] for texts, link in links(it).items() if link.role_changed} == moved
    assert it.a_covered < 0.3 if moved else it.a_covered > 0.9


@pytest.mark.parametrize(
    ("a", "b", "conflicts"),
    [
        ("All students passed.", "No students passed.", {"All students": "negation"}),
        ("He locked the door.", "He failed to lock the door.", {"locked": "negation"}),
        ("He did not lock the door.", "He failed to lock the door.", {}),
        ("She is not happy.", "She is unhappy.", {}),
        ("Prices went up in March.", "Prices went down in March.", {"went up": "opposites"}),
        ("Prices rose in March.", "Prices fell in March.", {"rose": "opposites"}),
        ("Five people came.", "Nine people came.", {"Five people": "numbers"}),
        ("He was happy.", "He was sad.", {"happy": "opposites"}),
        ("The terminals are not connected.", "The terminals are separated.", {}),
        ("Bulb C is not in a closed path.", "Bulb C is in an open path.", {}),
        ("Plants need light.", "Plants can't grow without light.", {}),
        ("The door is locked.", "The door is locked?", {"is locked": "question"}),
        (
            "Plants do not make salt.",
            "Plants make salt. Cows do not fly.",
            {"do not make": "negation"},
        ),
        ("A man sings.", "A woman sings.", {}),
    ],
)
def test_conflicts(static, a, b, conflicts):
    found = links(static.explain(a, b))
    assert {texts[0]: link.conflict for texts, link in found.items() if link.conflict} == conflicts


@pytest.mark.parametrize(
    ("reference", "response", "least", "most"),
    [
        (BOAT, f"It was dark. {BOAT} He never found it, and did not go back to sea.", 1, 1),
        (BOAT, f"I think that {BOAT.lower()[:-1]} last night", 1, 1),
        (BOAT, BOAT.replace("boat", "hat"), 0.05, 0.49),
        (BOAT, BOAT.replace("lost", "painted"), 0.05, 0.49),
        (BOAT, "The fisherman lost his boat.", 0.6, 0.9),
        (
            BOAT,
            "The fisherman lost his hat. His wife painted the boat. The storm passed.",
            0.05,
            0.49,
        ),
        (BOAT, "The library opens at nine. Children read there. It has many books.", 0, 0.1),
        ("Plants make sugar.", "Plants make sugar but not salt.", 1, 1),
        ("Plants make sugar.", "Animals do not make sugar. Plants produce sugar.", 0.9, 1),
        ("Plants make sugar.", "Plants never make sugar.", 0, 0.3),
        ("Plants make sugar.", "It is not true that plants make sugar.", 0, 0.3),
        ("Dogs chase cats.", "It is false that dogs chase cats.", 0, 0.3),
        ("not a legal issue.", "He doesn't care, accept it. not a legal issue. Go on.", 1, 1),
        ("oxygen", "The plant releases carbon dioxide, not oxygen.", 0, 0.3),
        ("The lamp is above the table.", "The lamp is below the table.", 0, 0.3),
        ("The dog chased the cat.", "The dog slept all day. A boy chased the cat.", 0, 0.49),
        ("Bulb A is in a closed path.", "Bulb B is in a closed path.", 0, 0.49),
        ("The bulb is damaged.", "The bulb is in the circuit.", 0, 0.49),
        (BOAT, BOAT.replace("The fisherman", "He"), 0.75, 0.95),
        ("She has a red car.", "She has a blue car.", 0, 0.49),
        ("He drank tea.", "He drank a cup of tea.", 1, 1),
        ("The sailor fell overboard.", "The sailor tumbled overboard.", 0.5, 1),
        ("The cook dropped a plate.", "The cook came in. Then a waiter dropped a plate.", 0, 0.49),
        ("It was much colder", "The trip was not pleasant, but it was much colder", 1, 1),
        ("Someone had spotted me", "I spotted the conductor", 0, 0.49),
    ],
)
def test_coverage(static, reference, response, least, most):
    assert least <= static.explain(reference, response).a_covered <= most


@pytest.mark.parametrize("name", ["static", "static-1"])
def test_labels_points_and_coverage_agree_on_a_conflict(name):
    pairs = [HEART, ("The dog chased the cat.", "The cat chased the dog.")]
    results = explain_all(load(name), pairs)
    for kind, (_, _, found) in zip(("negation", "role"), results, strict=True):
        assert {link.conflict for link in found.links} == {kind, ""}
        assert all(link.points < -0.1 for link in found.links if link.conflict)
        assert found.a_covered == found.b_covered == 0


def missing(found):
    unsaid = (link for link in found.links if not (link.is_said or link.conflict))
    return [link.a for link in unsaid if link.a and not link.is_minor]


def test_another_verb_is_changed_and_not_credited(static):
    verbs = ("lost", "painted", "sold", "built", "cleaned", "burned")
    pairs = [(BOAT.replace("lost", a), BOAT.replace("lost", b)) for a, b in combinations(verbs, 2)]
    for score, _, found in explain_all(static, pairs):
        [changed] = [link for link in found.links if link.heading != "same"]
        assert (changed.heading, changed.points) == ("changed", approx(score - 5, abs=1e-5))
        assert found.a_covered < 0.5
        assert missing(found) == [changed.a]


def test_what_is_called_the_same_costs_nothing(static, rated):
    pairs = [("I saw the doctor.", "I saw the physician."), *rated[["a", "b"]].to_numpy()[::5]]
    results = [found for _, _, found in explain_all(static, pairs)]
    assert results[0].links[-1].heading == "changed" and results[0].a_covered > 0.5
    assert {link.points for found in results for link in found.links if link.heading == "same"} == {
        0
    }


def test_a_conjunct_that_is_there_is_not_missing(static):
    found = static.explain(HEART[0], "Blood is pumped to the brain and lungs by the heart")
    assert {link.heading for link in found.chunks} == {"same"}
    assert found.a_covered > 0.95


def test_what_is_matched_missing_and_contradicted(static):
    found = static.explain(*HEART).chunked
    assert [
        found.b[slice(*span)] for span in sorted(x.b for x in found.links if x.b and x.is_said)
    ] == [
        "The heart",
        "any blood",
        "to the lungs",
    ]
    assert [found.a[slice(*span)] for span in missing(found)] == ["the brain"]
    assert [found.texts(link)[0] for link in found.links if link.conflict] == ["pumps"]


def test_labels_follow_an_amended_account(static):
    [(account, _)] = account_for(static._scorer, [(BOAT, BOAT.replace("lost", "painted"))])
    differing, loss = account.difference > 0, account.raw_score - 5
    denied = account.naming("contradiction", differing).adding("contradiction", -1)
    excused = replace(account.adding("entailment", -0.2 - loss).equating(differing), covered=(1, 1))
    first, second = chunk([denied, excused])
    assert (first.links[1].conflict, first.links[1].points) == ("contradiction", approx(loss - 1))
    assert {link.heading for link in second.links} == {"same"}
    assert (excused.score, second.a_covered, missing(second)) == (approx(4.8), 1, [])


def test_a_contradiction_on_copies_keeps_its_points(static):
    [(account, _)] = account_for(static._scorer, [(BOAT, BOAT)])
    boats = np.isin(np.arange(len(account.match)), [4, 13])
    [found] = chunk([account.naming("contradiction", boats).adding("contradiction", -2)])
    [link] = [link for link in found.links if link.heading != "same"]
    assert (found.texts(link)[0], link.points) == ("his boat", approx(-2))
    assert link.relation != "same"


def test_a_batch_gives_what_each_pair_gives_alone(static, rated):
    odd = [("...", "!!!"), ("a", "A"), ("and the", "5"), ("Not", "No. Never; not!"), ("and", "🍕")]
    pairs = [*odd, *zip(rated["a"][::6], rated["b"][::6], strict=True), *odd]
    together = list(explain_all(static, pairs))
    assert [score for score, *_ in together] == approx(static.score(pairs))
    for pair, (_, _, chunked) in zip(pairs, together, strict=True):
        [(_, _, alone)] = explain_all(static, [pair])
        assert [it[:5] for it in chunked.links] == [it[:5] for it in alone.links]
        assert chunked.a_covered == approx(alone.a_covered)
        for side, text in enumerate(pair):
            ends = [
                end
                for span in sorted(filter(None, (it[side] for it in chunked.links)))
                for end in span
            ]
            assert ends == sorted(ends) and ends[-1] <= len(text)
    assert pickle.loads(pickle.dumps(together)) == together  # as workers send them


def test_universal_dependencies_are_cut_alike():
    words = ("The", "cat", "has", "slept", "on", "the", "mat")
    parse = Dependencies(
        words,
        words,
        ("DET", "NOUN", "AUX", "VERB", "ADP", "DET", "NOUN"),
        ("DT", "NN", "VBZ", "VBN", "IN", "DT", "NN"),
        (1, 3, 3, -1, 6, 6, 3),
        ("det", "nsubj", "aux", "root", "case", "det", "obl"),
        "ud",
    )
    sentence = Sentence(text := " ".join(words), parse)
    account = Account.of_words((text, text), 5, None, {})
    [found] = chunk([replace(account, sentences=(sentence, sentence))])
    assert [found.texts(it)[0] for it in found.links] == ["The cat", "has slept", "on the mat"]


WA = """<sentence id="1" status="">
// A red car stops .
// A car halts at night
<alignment>
1 2 3 <==> 1 2 // SPE1_FACT // 4 // A red car <==> A car
4 <==> 3 // EQUI // 5 // stops <==> halts
0 <==> 4 5 // NOALI // NIL // -not aligned- <==> at night
5 <==> 0 // NOALI // 0 // . <==> -not aligned-
</alignment>
</sentence>
"""


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "STSint.input.images.wa").write_text(WA)
    return read_ists(tmp_path)


def link(a, b, relation, similarity):
    return TokenLink(frozenset(a), frozenset(b), relation, similarity)


def test_the_tasks_f1(gold):
    assert gold[0][:3] == ("images", "A red car stops .", "A car halts at night")
    assert gold[0].links[0] == link({0, 1, 2}, {0, 1}, "a-more-specific", 4)
    assert f1_scores(gold, [gold[0].links]) == (1, 1)
    # People's links weigh 6 x 1/3 + 1. Ours has only the last, and the full stop does not count.
    assert f1_scores(gold, [[link({3, 4}, {2}, "same", 4)]]) == approx((0.5, 0.4))
    assert f1_scores(gold, [[link({3}, {2}, "similar", 5)]]) == approx((0.5, 0))


def test_pairs_of_the_test_year_are_left_out(gold, tmp_path):
    (tmp_path / "STS2015-gold").mkdir()
    path = tmp_path / "STS2015-gold" / "STS.input.images.txt"
    path.write_text("A car halts at night\tA red car stops.\n")
    other = gold[0]._replace(b="A car halts")
    assert outside_test_year([*gold, other], tmp_path) == [other]


def test_an_aligner_learns_the_links_that_it_is_shown(static, gold):
    related = link({0, 1, 2}, {0, 1}, "related", 2), link({3}, {2}, "similar", 3)
    pair = AlignedPair(*gold[0][:3], list(related))
    [(account, _)] = account_for(static._scorer, [pair[1:3]])
    [found] = chunk([account], fit_aligner([pair] * 100, [[account] * 100], members=1))
    assert token_links(found)[:2] == list(related)
