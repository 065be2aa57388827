"""The array code that handles many pairs at once, against plain versions for one pair."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from azmat.english.frequency import HALF_WEIGHT
from azmat.systems.additive import alignment
from azmat.systems.additive.alignment import RELATIONS, Relations
from azmat.systems.additive.block import Block
from azmat.systems.additive.segments import Cells, Segments

TEXTS = [
    "They called off the match.",
    "They cancelled the match at the U.N.",
    "The United Nations did not fail to act.",
    "I forgot my passwrod.",
    "The zoo keeper lost a password.",
    "Prices went up",
    "The zookeeper is unhappy that prices went down",
    "?",
]


def test_cells_are_each_pairs_table():
    random = np.random.default_rng(0)
    segments = Segments(random.integers(1, 7, 60))
    cells, everyone = Cells(segments), np.arange(segments.bounds[-1])
    values = random.integers(-3, 4, len(cells.first)).astype(np.float32)  # with many ties
    before = np.where(np.isin(everyone, segments.bounds), -1, everyone - 1)
    largest, best, shifted = (
        cells.largest(values),
        cells.best(values),
        cells.via(values, before),
    )
    links, done = [], 0
    for a, b in segments.pairs():
        at = cells.at(everyone[a, None], everyone[b])
        assert at.ravel().tolist() == list(range(done, done := done + at.size))
        table = values[at]
        np.testing.assert_equal((largest[a], largest[b]), (table.max(1), table.max(0)))
        np.testing.assert_equal(best[a] - b.start, table.argmax(1))
        np.testing.assert_equal(best[b] - a.start, table.argmax(0))
        np.testing.assert_equal(shifted[at], np.pad(table, (1, 0))[:-1, :-1])
        links.append(np.add(linear_sum_assignment(table), [[a.start], [b.start]]))
    np.testing.assert_equal(np.array(cells.assign(values)), np.hstack(links))


def plain_relations(wordnet, a, b):
    def one_way(word, other):
        x, y = (wordnet.entry(it.lemma, it.part, it.particle) for it in (word, other))
        mention = f" {word.lemma}" + " " * (len(word.lemma) < 5)
        links = y.senses, y.derived, y.broader, y.similar
        return [
            word.row[0] <= HALF_WEIGHT and mention in y.definitions,
            *(bool(x.senses & set(it)) for it in links),
            bool(x.broader & y.broader),
            bool(x.senses & set(y.opposite)),
        ]

    found = np.logical_or(one_way(a, b), one_way(b, a)).tolist()
    padded = ("" if it.is_number else f"<{it.form}>" for it in (a, b))
    x, y = ({it[at : at + 3] for at in range(len(it) - 2)} for it in padded)
    shared = 0 if found[-1] else len(x & y)
    dice = 2 * shared / (len(x) + len(y) or 1)
    return [*found, dice * (dice > 0.3), shared >= max(min(len(x), len(y)) - 1, 2)]


def test_relations_are_those_found_for_two_words_at_a_time(extractor, sample):
    readings = [*extractor.prepare(TEXTS), *(it for pair in sample[1][::6] for it in pair)]
    block, wordnet = Block(readings, extractor.lexicon), extractor.lexicon.wordnet
    content = [at for at, it in enumerate(block.types) if it.is_content][:150]
    couples = list(combinations(content, 2))
    pairs = np.array(list(combinations(range(len(readings)), 2)))
    found = Relations(block, pairs, extractor.lexicon).strengths(*np.array(couples).T)
    expected = np.array(
        [plain_relations(wordnet, *(block.types[at] for at in it)) for it in couples]
    )
    assert expected.any(axis=0).all()
    np.testing.assert_allclose(np.array([found[name] for name in RELATIONS]).T, expected, rtol=1e-6)


def test_compounds_and_acronyms_are_spelled_within_one_sentence(extractor):
    texts = ["The zoo", "keeper fled", "a zoo keeper", "the zookeeper"]
    texts += ["united", "nations", "united nations, ugly news", "at the UN"]
    block = Block(extractor.prepare(texts), extractor.lexicon)
    found = Relations(block, np.array([[0, 1]]), extractor.lexicon).compounds
    assert found == {(2, 3): [(1, 1), (2, 1)], (6, 7): [(0, 2), (1, 2)]}


def test_shared_trigrams_are_those_of_the_texts(extractor):
    block = Block(extractor.prepare([*TEXTS, "naïve 😀 café"]), extractor.lexicon)
    texts = [f" {' '.join(block.forms[words])} " for words in block.segments.slices()]
    sets = [{text[at : at + 3] for at in range(len(text) - 2)} for text in texts]
    shared = np.bitwise_count(block.trigrams[:, None] & block.trigrams).sum(axis=2)
    assert shared.tolist() == [[len(a & b) for b in sets] for a in sets]


@pytest.mark.parametrize("small", [False, True])
def test_a_pair_scores_the_same_alone_and_in_a_block(system, monkeypatch, small):
    if small:
        monkeypatch.setattr(alignment, "BLOCK_TOKENS", 20)
        monkeypatch.setattr(alignment, "BATCH_CELLS", 50)
    pairs = list(product(system.prepare(TEXTS), repeat=2))
    scores = system.raw_scores(pairs).reshape(len(TEXTS), -1)
    alone = [system.raw_scores([pair])[0] for pair in pairs[::3]]
    np.testing.assert_allclose(scores.ravel()[::3], alone, atol=1e-5)
    np.testing.assert_allclose(scores, scores.T, atol=1e-5)
