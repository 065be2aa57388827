"""The attachment conventions, categories and heads, from both dependency schemes."""

import random
from dataclasses import replace

import pytest

from azmat.compose.pooled import random_tree
from azmat.errors import AzmatError
from azmat.trees.analysis import GCG_RULES, Rulebook, analyse
from azmat.trees.constituents import penn_tree
from azmat.trees.labels import SYNONYMS
from azmat.trees.sentence import Sentence, phrase_labels
from azmat.trees.tree import Dependencies
from azmat.trees.treebanks import UPOS, to_brackets
from tests.trees.helpers import assert_well_formed, sentence, shape

# Each case: the bracketing, then the sentence in ClearNLP, UD v1 and UD v2.
CONVENTIONS = {
    "auxiliary and adverb after the object, subject after those, stop last": (
        "((Cats (will (often (eat fish)))) .)",
        "Cats/NNS/4/nsubj will/MD/4/aux often/RB/4/advmod eat/VB/0/ROOT fish/NN/4/dobj ././4/punct",
        "Cats/NNS/4/nsubj will/MD/4/aux often/RB/4/advmod eat/VB/0/root fish/NN/4/dobj ././4/punct",
        "Cats/NNS/4/nsubj will/MD/4/aux often/RB/4/advmod eat/VB/0/root fish/NN/4/obj ././4/punct",
    ),
    "determiner before postmodifier, preposition over the whole phrase": (
        "((the dog) (in (a box)))",
        "the/DT/2/det dog/NN/0/ROOT in/IN/2/prep a/DT/5/det box/NN/3/pobj",
        "the/DT/2/det dog/NN/0/root in/IN/5/case a/DT/5/det box/NN/2/nmod",
        "the/DT/2/det dog/NN/0/root in/IN/5/case a/DT/5/det box/NN/2/nmod",
    ),
    "copula over the whole predicate": (
        "(We (are (not (happy (at home)))))",
        "We/PRP/2/nsubj are/VBP/0/ROOT not/RB/2/neg happy/JJ/2/acomp at/IN/2/prep home/NN/5/pobj",
        "We/PRP/4/nsubj are/VBP/4/cop not/RB/4/neg happy/JJ/0/root at/IN/6/case home/NN/4/nmod",
        "We/PRP/4/nsubj are/VBP/4/cop not/RB/4/advmod happy/JJ/0/root at/IN/6/case home/NN/4/obl",
    ),
    "a list": (
        "(oak (, (ash (and elm))))",
        "oak/NN/0/ROOT ,/,/1/punct ash/NN/1/conj and/CC/3/cc elm/NN/3/conj",
        "oak/NN/0/root ,/,/1/punct ash/NN/1/conj and/CC/1/cc elm/NN/1/conj",
        "oak/NN/0/root ,/,/3/punct ash/NN/1/conj and/CC/5/cc elm/NN/1/conj",
    ),
    "verbs conjoin below their auxiliary": (
        "(I (can (sing (and dance))))",
        "I/PRP/3/nsubj can/MD/3/aux sing/VB/0/ROOT and/CC/3/cc dance/VB/3/conj",
        "I/PRP/3/nsubj can/MD/3/aux sing/VB/0/root and/CC/3/cc dance/VB/3/conj",
        "I/PRP/3/nsubj can/MD/3/aux sing/VB/0/root and/CC/5/cc dance/VB/3/conj",
    ),
    "clauses conjoin above their subjects": (
        "((I sing) (and (you dance)))",
        "I/PRP/2/nsubj sing/VBP/0/ROOT and/CC/2/cc you/PRP/5/nsubj dance/VBP/2/conj",
        "I/PRP/2/nsubj sing/VBP/0/root and/CC/2/cc you/PRP/5/nsubj dance/VBP/2/conj",
        "I/PRP/2/nsubj sing/VBP/0/root and/CC/5/cc you/PRP/5/nsubj dance/VBP/2/conj",
    ),
    "possessive": (
        "((Ann 's) (old dog))",
        "Ann/NNP/4/poss 's/POS/1/case old/JJ/4/amod dog/NN/0/ROOT",
        "Ann/NNP/4/nmod:poss 's/POS/1/case old/JJ/4/amod dog/NN/0/root",
        "Ann/NNP/4/nmod:poss 's/POS/1/case old/JJ/4/amod dog/NN/0/root",
    ),
    "question": (
        "((Did you) (see it))",
        "Did/VBD/3/aux you/PRP/3/nsubj see/VB/0/ROOT it/PRP/3/dobj",
        "Did/VBD/3/aux you/PRP/3/nsubj see/VB/0/root it/PRP/3/dobj",
        "Did/VBD/3/aux you/PRP/3/nsubj see/VB/0/root it/PRP/3/obj",
    ),
}


@pytest.mark.parametrize("name", CONVENTIONS)
def test_every_scheme_gives_the_same_conventional_tree(name):
    expected, clearnlp, *ud = CONVENTIONS[name]
    parses = [sentence(clearnlp), *(sentence(spec, "ud") for spec in ud)]
    assert shape(parses[0]) == expected
    assert len({to_brackets(parsed, "gcg") for parsed in parses}) == 1
    assert len({parsed.gcg.content_heads for parsed in parses}) == 1


BALL = sentence(
    "The/DT/3/det red/JJ/3/amod ball/NN/5/nsubj will/MD/5/aux hit/VB/0/ROOT "
    "Sam/NNP/5/dobj in/IN/5/prep town/NN/7/pobj ././5/punct"
)


def test_categories_and_head_tags():
    assert to_brackets(BALL, "gcg") == (
        "(S (S (N-lA (N-b{N-aD} The) (N-aD-lA (A-aN-x-lM red) (N-aD ball))) "
        "(V-aN (V-aN-b{B-aN} will) (B-aN-lA (B-aN (B-aN-bN hit) (N-lA Sam)) "
        "(R-aN-lM (R-aN-bN in) (N-lA town))))) (.-lM .))"
    )
    assert to_brackets(BALL, "phrase") == (
        "(S (S (NP (DT The) (NP (JJ red) (NN ball))) (VP (MD will) (VP (VP (VB hit) (NNP Sam)) "
        "(PP (IN in) (NN town))))) (. .))"
    )


def test_a_relative_clause_has_a_gap_and_an_of_phrase_is_held():
    parsed = sentence(
        "cups/NNS/0/ROOT of/IN/1/prep tea/NN/2/pobj which/WDT/6/dobj I/PRP/6/nsubj made/VBD/1/relcl"
    )
    assert to_brackets(parsed, "gcg") == (
        "(S (N (N-hO cups) (O-lN (O-bN of) (N-lA tea))) "
        "(C-rN-lN (N-rN-lN which) (V-gN (N-lA I) (V-aN-gN made))))"
    )


def test_heads_and_the_three_label_sets():
    tree, words = BALL.gcg, BALL.words
    labels = [phrase_labels(BALL, tree, name) for name in ("gcg", "dependency", "fine")]
    found = {
        " ".join(words[slice(*tree.spans[node])]): (
            words[tree.formal_heads[node]],
            words[tree.content_heads[node]],
            *row,
        )
        for node, row in enumerate(zip(*labels, strict=True), tree.n_leaves)
    }
    assert found["red ball"] == ("ball", "ball", "mod", "amod", "amod/NOUN")
    assert found["The red ball"] == ("The", "ball", "1", "det", "det/NOUN")
    assert found["hit Sam"] == ("hit", "hit", "2", "dobj", "dobj/VERB")
    assert found["in town"] == ("in", "town", "2", "pobj", "pobj/NOUN")
    assert found["hit Sam in town"] == ("hit", "hit", "mod", "prep", "prep/VERB")
    assert found["The red ball will hit Sam in town"] == ("will", "hit", "1", "nsubj", "nsubj/VERB")


def test_a_crossing_dependency_is_lifted():
    parsed = sentence("A/DT/2/det man/NN/3/nsubj came/VBD/0/ROOT who/WP/5/nsubj sang/VBD/2/relcl")
    assert shape(parsed) == "((A man) (came (who sang)))"


def arbitrary_sentence(rng, n, chain=False):
    """Any tree at all, with any labels: parsers and users make stranger ones than grammar does."""
    roles = sorted({role for rule in GCG_RULES.rules for role in rule.roles} | set(SYNONYMS))
    roles += ["cop", "case", "mark", "conj", "cc", "punct", "aux", "fixed", "advmod", "obl"] * 4
    order = rng.sample(range(n), n)
    heads = [-1] * n
    for place, word in enumerate(order[1:], 1):
        heads[word] = order[place - 1] if chain else rng.choice(order[:place])
    words = tuple(rng.choices(["is", "so", "of", "(", ")", ",", "that", "x"], k=n))
    tags = tuple(rng.choices([*sorted(UPOS), *["VBG", "WDT", "TO", "VBZ"] * 4], k=n))
    labels = tuple(rng.choices(roles, k=n))
    scheme = rng.choice(["ud", "clearnlp"])
    return Sentence(
        str(rng.random()), Dependencies(words, words, tags, tags, tuple(heads), labels, scheme)
    )


def test_any_dependency_tree_gives_well_formed_trees():
    rng = random.Random(0)
    for _ in range(3000):
        n = rng.randint(1, 12)
        parsed = arbitrary_sentence(rng, n)
        flat = penn_tree(analyse(parsed.dependencies), {})
        for tree in (parsed.gcg, parsed.phrase, flat, random_tree(parsed, "gcg", 0)):
            assert_well_formed(tree, n)


def test_nothing_recurses_on_a_chain_deeper_than_the_stack():
    rng = random.Random(1)
    spec = " ".join(f"go/VB/{i}/xcomp" for i in range(1500))
    for parsed in (sentence(spec), arbitrary_sentence(rng, 1500, chain=True)):
        for kind in ("gcg", "phrase"):
            assert_well_formed(parsed.tree(kind), 1500)
            assert to_brackets(parsed, kind).count("(") == 2999


def test_random_trees_follow_the_seed_and_keep_the_labels():
    first = random_tree(BALL, "gcg", 1)
    assert first == random_tree(BALL, "gcg", 1)
    assert len({random_tree(BALL, "gcg", seed).children for seed in range(20)}) > 15
    assert sorted(first.relations) == sorted(BALL.gcg.relations)
    renamed = Sentence("another text", BALL.dependencies)
    assert random_tree(renamed, "gcg", 1).children != first.children


@pytest.mark.parametrize(
    ("row", "cause"),
    [("det left nuon * 1 NP", "'nuon' is not a class"), ("det up * * 1 NP", "left, right or")],
)
def test_a_mistake_in_a_rule_names_its_line(tmp_path, row, cause):
    path = tmp_path / "rules.txt"
    path.write_text(f"# comment\n{row}\n")
    with pytest.raises(AzmatError, match=f"line 2: .*{cause}"):
        Rulebook(path, results=1)


def test_a_parser_may_give_its_own_trees_by_name():
    parse = Dependencies(("Go",), ("go",), ("VERB",), ("VB",), (-1,), ("root",), "ud")
    tree = replace(Sentence("Go", parse).phrase, categories=("OWN",))
    assert Sentence("Go", parse, phrase=tree).phrase.categories == ("OWN",)
