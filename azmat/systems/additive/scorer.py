"""The static and contextual systems, opened from a model file, with the links that they show."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from azmat.english.frequency import is_punctuation
from azmat.lazy import pd
from azmat.systems.account import Account, Comparison
from azmat.systems.additive.account import WEAKEST_LINK, Verdicts
from azmat.systems.additive.alignment import Alignment
from azmat.systems.additive.block import Block, Reading, ReadPair, Words
from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.features import Features, joined
from azmat.systems.additive.formula import Formula
from azmat.systems.additive.segments import Cells, Segments, both, pair_min, ranges, unit
from azmat.systems.system import Explainer, word_notes
from azmat.text import TextPair
from azmat.trees.sentence import Sentence

# Weaker links are only what is left over from aligning one to one, and are not shown.
WEAKEST_PHRASE_LINK = 0.5


class Phrases:
    """Phrase k runs from word ``first[k]`` to word ``last[k]``."""

    def __init__(self, words: Words | Block, vectors: np.ndarray) -> None:
        first, last = _extents(words.head)
        bounds = words.segments.bounds
        subtrees = (first * len(words) + last)[last > first]
        spans = np.append(subtrees, bounds[:-1] * len(words) + bounds[1:] - 1)
        self.first, self.last = np.divmod(np.unique(spans), len(words))
        self.segments = Segments(np.bincount(words.segments.of_word[self.first]))
        sizes = self.last - self.first + 1
        starts = np.concatenate([[0], sizes.cumsum()])
        members = ranges(self.first, sizes)
        inside = csr_array((np.ones(len(members), np.float32), members, starts))
        self.vectors = unit(inside @ vectors)
        self.weights = inside @ words.information / sizes

    def links(self, order: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For the sentences that ``order`` pairs: phrases, their partners, and their cosines."""
        segments, source = self.segments.arranged(order)
        cells = Cells(segments)
        found = self.segments.cosines(self.vectors, order)
        i, j = cells.assign(-found)
        return source[i], source[j], found[cells.at(i, j)]

    def similarity(self, order: np.ndarray) -> np.ndarray:
        """Per pair, the weighted mean cosine of a phrase with its partner, or 0 if it has none."""
        i, j, found = self.links(order)
        links = Segments(pair_min(self.segments.lengths[order]))
        linked = links.total(found * (self.weights[i] + self.weights[j]))
        return linked / both(self.segments.total(self.weights)[order])


class AdditiveScorer(Explainer[Reading]):
    """The intercept is the score of identical sentences, and differences take away from it."""

    symmetric = takes_blocks = True

    def __init__(self, formula: Formula, extractor: Extractor) -> None:
        self.formula, self.extractor = formula, extractor
        self.intercept, self.bounds = formula.top, formula.bounds

    def prepare(self, texts: Sequence[str]) -> list[Reading]:
        return self.extractor.prepare(texts)

    def notes(self, a: Reading, b: Reading) -> list[str]:
        [(first, second)] = self.extractor.corrected([(a, b)])
        unknown = word_notes((first.sentence, second.sentence), self.unknown_words)
        return self.extractor.notes(a, b) + unknown

    def contributions(self, pairs: Sequence[ReadPair]) -> "pd.DataFrame":
        batches = list(map(self.formula.contributions, self.extractor.batches(pairs)))
        return pd.DataFrame(joined(batches) if batches else {})

    def accounts(self, texts: Sequence[TextPair], pairs: Sequence[ReadPair]) -> list[Account]:
        return self.accounts_with_features(texts, self.extractor.corrected(pairs))[0]

    def accounts_with_features(
        self, texts: Sequence[TextPair], corrected: Sequence[ReadPair]
    ) -> tuple[list[Account], list[Features]]:
        """An account for each pair, and the features of each batch."""
        given, accounts, features = zip(texts, corrected, strict=True), list[Account](), []
        for alignment in self.extractor.alignments(corrected):
            verdicts = Verdicts(self.formula, self.extractor, alignment)
            accounts += verdicts.accounts(given, self.compare)
            features.append(verdicts.features)
        return accounts, features

    def compare(self, a: Reading, b: Reading) -> Comparison:
        """Cosines of the GCG trees' nodes, and the very links on which the score rests."""
        [(a, b)] = self.extractor.corrected([(a, b)])
        [alignment] = self.extractor.alignments([(a, b)])
        words, vectors = alignment.words, self.extractor.word_vectors(alignment.words)
        under = _words_under_nodes(words, 0), _words_under_nodes(words, 1)
        cosines = (unit(under[0] @ vectors) @ unit(under[1] @ vectors).T).clip(-1, 1)
        phrases = [(i, j, float(cosines[i, j])) for i, j in _phrase_links(words, vectors, under)]
        links = [_word_links(alignment), phrases]
        if words.readings[0] is not a:  # The pair was put in alphabetical order.
            cosines = cosines.T
            links = [[(j, i, cosine) for i, j, cosine in kind] for kind in links]
        ordered = sorted(links[0]) + sorted(links[1])
        return Comparison((a.sentence, b.sentence), "gcg", cosines, ordered)

    def unknown_words(self, sentence: Sentence) -> list[str]:
        parse = sentence.dependencies
        tokens = [(*token, "") for token in zip(parse.words, parse.lemmas, parse.upos, strict=True)]
        lexemes = zip(parse.words, self.extractor.lexicon.lexemes(tokens), strict=True)
        return [word for word, lexeme in lexemes if not (lexeme.is_known or is_punctuation(word))]


def _word_links(alignment: Alignment) -> list[tuple[int, int, float]]:
    position, (first, _) = alignment.words.position.tolist(), next(alignment.words.segments.pairs())
    links = enumerate(alignment.partner_similarity[first].clip(max=1).tolist())
    return [(position[i], position[alignment.partner[i]], s) for i, s in links if s >= WEAKEST_LINK]


def _phrase_links(words: Words, vectors: np.ndarray, under: Sequence) -> list[tuple[int, int]]:
    """Aligned phrases, each as the lowest GCG node over just its words, where there is one."""
    node_of = {
        (at[0], at[-1]): node
        for nodes in under
        for node, at in reversed(list(enumerate(map(np.flatnonzero, nodes))))
        if len(at) > 1
    }
    phrases = Phrases(words, vectors)
    spans = list(zip(phrases.first, phrases.last, strict=True))
    i, j, cosines = phrases.links(np.arange(2))
    links = ((spans[a], spans[b]) for a, b in np.c_[i, j][cosines >= WEAKEST_PHRASE_LINK])
    return [(node_of[a], node_of[b]) for a, b in links if a in node_of and b in node_of]


def _words_under_nodes(words: Words, side: int) -> np.ndarray:
    """One row per node of a sentence's GCG tree, with 1 for each of the pair's words under it."""
    spans, position = words.readings[side].sentence.gcg.spans, words.position
    inside = (spans[:, :1] <= position) & (position < spans[:, 1:])
    return (inside & (words.segments.of_word == side)).astype(np.float32)


def _extents(heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last word under each word. Each round reaches twice as far up the trees."""
    first, last, above = np.arange(len(heads)), np.arange(len(heads)), heads
    for _ in range(len(heads).bit_length()):
        np.minimum.at(first, above, first.copy())
        np.maximum.at(last, above, last.copy())
        above = above[above]
    return first, last
