"""The static and contextual systems, opened from a model file."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from azmat.english.frequency import is_punctuation
from azmat.systems.account import Account, Comparison
from azmat.systems.additive.account import WEAKEST_LINK, Verdicts
from azmat.systems.additive.alignment import Alignment
from azmat.systems.additive.block import Reading, ReadPair, Words
from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.features import Features, joined
from azmat.systems.additive.formula import Formula
from azmat.systems.additive.phrases import Phrases
from azmat.systems.additive.segments import unit
from azmat.systems.system import Explainer, word_notes
from azmat.text import TextPair
from azmat.trees.sentence import Sentence

if TYPE_CHECKING:
    import pandas as pd

# Weaker links are only what is left over from aligning one to one, and are not shown.
WEAKEST_PHRASE_LINK = 0.5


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
        import pandas as pd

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
    return [
        (position[word], position[alignment.partner[word]], min(similarity, 1))
        for word, similarity in enumerate(alignment.partner_similarity[first].tolist())
        if similarity >= WEAKEST_LINK
    ]


def _phrase_links(
    words: Words, vectors: np.ndarray, under: Sequence[np.ndarray]
) -> list[tuple[int, int]]:
    """Aligned phrases, each as the lowest GCG node over just its words, where there is one."""
    node_of = {
        (at[0], at[-1]): node
        for nodes in under
        for node, at in reversed(list(enumerate(map(np.flatnonzero, nodes))))
        if len(at) > 1
    }
    phrases = Phrases(words, vectors)
    spans = list(zip(phrases.first, phrases.last, strict=True))
    return [
        (node_of[spans[i]], node_of[spans[j]])
        for i, j, cosine in zip(*phrases.links(np.arange(2)), strict=True)
        if cosine >= WEAKEST_PHRASE_LINK and spans[i] in node_of and spans[j] in node_of
    ]


def _words_under_nodes(words: Words, side: int) -> np.ndarray:
    """One row per node of a sentence's GCG tree, with 1 for each of the pair's words under it."""
    spans, position = words.readings[side].sentence.gcg.spans, words.position
    inside = (spans[:, :1] <= position) & (position < spans[:, 1:])
    return (inside & (words.segments.of_word == side)).astype(np.float32)
