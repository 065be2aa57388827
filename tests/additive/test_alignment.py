import numpy as np
import pytest

from azmat.english.clauses import roles
from azmat.english.frequency import word_weights
from azmat.english.wordnet import PARTS, WordNet
from azmat.errors import AzmatError
from azmat.systems.additive.features import concatenate, read_features, write_features
from azmat.systems.additive.first_release import FirstExtractor
from azmat.systems.additive.lexicon import fit_space
from azmat.systems.additive.scorer import Phrases
from azmat.systems.system import Resources
from azmat.trees.tree import Dependencies


def align(extractor, pairs):
    [alignment] = extractor.alignments(pairs)
    return alignment


@pytest.fixture(scope="module")
def first_extractor(extractor, folders):
    return FirstExtractor(Resources(folders, extractor.parse), None, extractor.lexicon.space)


def test_rare_words_weigh_most_and_punctuation_nothing():
    the, dog, unseen, comma = word_weights(["the", "dog", "zzqx", ","])
    assert comma == 0 < the < 0.05 < 0.8 < dog < unseen <= 1


@pytest.mark.parametrize(
    ("a", "b", "relation"),
    [
        ("the couch", "the sofa", "synonym"),
        ("they destroy it", "the destruction", "derivation"),
        ("the puppy", "the dog", "hypernym"),
        ("it is hot", "it is cold", "antonym"),
        ("the kitten", "the cat", "definition"),
        ("the tsar", "the tsarina", "spelling"),
        ("the keeper", "the zookeeper", "affix"),
    ],
)
def test_relations(extractor, parse_pairs, a, b, relation):
    alignment = align(extractor, parse_pairs([(a, b), ("the tulip", "the wrench")]))
    found = alignment.words.segments.total(alignment.relations[relation]) > 0
    assert found.tolist() == [True, True, False, False]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("two", "2"),
        ("1,000", "1000"),
        ("café", "Cafe"),
        ("zoo keeper", "zookeeper"),
        ("United Nations", "U.N."),
    ],
)
def test_other_ways_to_write_a_word_match(extractor, parse_pairs, a, b):
    assert align(extractor, parse_pairs([(a, b)])).nearest_similarity.min() > 0.89


def test_base_forms(lexicon):
    words = ["bought", "kills", "cities", "voted", "news", "paris", "saw"]
    expected = ["buy", "kill", "city", "vote", "news", "paris", "saw"]
    assert list(map(lexicon.wordnet.base_form, words)) == expected


def test_context_pairs_repeated_words(extractor, parse_pairs):
    pair = ("a dog saw a cat", "today a cat saw a dog")
    assert align(extractor, parse_pairs([pair])).partner.tolist() == [
        9,
        10,
        8,
        6,
        7,
        -1,
        3,
        4,
        2,
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("a", "b", "conflict"),
    [
        ("Dog bites man", "Man bites dog", "role swap"),
        ("He loves her.", "She loves him.", "role swap"),
        ("The red car hit the blue car.", "The blue car hit the red car.", "role swap"),
        ("The girl wants to kiss the boy.", "The boy wants to kiss the girl.", "role swap"),
        ("We flew from Oslo to Rome.", "We flew from Rome to Oslo.", "role swap"),
        ("The lion ate the zebra.", "The lion was eaten by the zebra.", "role swap"),
        ("The lion ate the zebra.", "The zebra was eaten by the lion.", None),
        ("The red car hit the blue car.", "The blue car was hit by the red car.", None),
        ("Acme Buys Initech", "Initech Bought By Acme", None),
        ("Ann and Bob left.", "Bob and Ann left.", None),
        ("Ann sold a car to Bob.", "Bob bought a car from Ann.", None),
        ("Yesterday Ann left.", "Ann left yesterday.", None),
        ("She can swim.", "She can't swim.", "negation"),
        ("She never swims.", "She does not swim.", None),
        ("It is not only cheap.", "It is cheap.", None),
        ("He is happy.", "He is unhappy.", "antonyms"),
        ("He is not happy.", "He is unhappy.", None),
    ],
)
def test_the_first_releases_conflicts(first_extractor, a, b, conflict):
    [features] = first_extractor.batches([first_extractor.prepare([a, b])])
    found = [name for name in ("role swap", "negation", "antonyms") if features.pairs[name][0]]
    assert found == ([conflict] if conflict else [])


def test_a_universal_dependencies_passive_has_the_actives_roles():
    words = ("mice", "were", "chased", "by", "cats", "in", "barns")
    tags = ("NNS", "VBD", "VBN", "IN", "NNS", "IN", "NNS")
    labels = ("nsubj:pass", "aux:pass", "root", "case", "obl", "case", "obl")
    parse = Dependencies(words, words, ("X",) * 7, tags, (2, 2, -1, 4, 2, 6, 2), labels, "ud")
    assert roles(parse)[0] == ["patient", "", "", "", "agent", "", "in"]


def test_phrases_are_the_subtrees_found_one_word_at_a_time(extractor, sample):
    words = align(extractor, sample[1][:50]).words.block
    under = {word: {word} for word in range(len(words))}
    for word in range(len(words)):
        above = word
        while words.head[above] != above:
            above = words.head[above]
            under[above].add(word)
    expected = {(min(members), max(members)) for members in under.values() if len(members) > 1}
    expected |= set(zip(words.segments.bounds[:-1], words.segments.bounds[1:] - 1, strict=True))
    phrases = Phrases(words, words.weighted_vectors)
    assert list(zip(phrases.first, phrases.last, strict=True)) == sorted(expected)
    total = words.weighted_vectors[phrases.first[3] : phrases.last[3] + 1].sum(axis=0)
    np.testing.assert_allclose(phrases.vectors[3], total / np.linalg.norm(total), atol=1e-6)


def test_cached_features_are_those_computed_in_one_batch(extractor, sample, tmp_path):
    pairs = sample[1][:50]
    chunks = [it for part in (pairs[:1], pairs[1:]) for it in extractor.batches(part)]
    write_features(tmp_path / "features.parquet", chunks)
    read = concatenate(list(read_features(tmp_path / "features.parquet")))
    np.testing.assert_equal(vars(read), vars(extractor.features(align(extractor, pairs))))


class Gaussian:
    """Every word is known; the vectors are off centre, and 16 times as variable along one axis."""

    dimensions = 2

    def lookup(self, words):
        rows = np.random.default_rng(0).normal([3, -1], [1, 4], (len(words), 2))
        return rows.astype(np.float32), np.ones(len(words), bool)


def test_half_whitening_leaves_the_root_of_each_variance():
    projected = fit_space(Gaussian()).project(Gaussian().lookup(range(20_000))[0])
    np.testing.assert_allclose(projected.mean(axis=0), 0, atol=0.03)
    np.testing.assert_allclose(projected.var(axis=0), [0.8, 0.2], rtol=0.1)


def test_wordnet_refuses_an_index_from_another_build(tmp_path):
    (tmp_path / "verb.exc").touch()
    for name in PARTS.values():
        (tmp_path / f"index.{name}").write_text("cat n 1 0 1 0 00000002\n")
        (tmp_path / f"data.{name}").write_text("00000000 05 n 01 cat 0 000 | a pet\n")
    with pytest.raises(AzmatError, match="does not fit"):
        WordNet(tmp_path).entry("cat", "n")
