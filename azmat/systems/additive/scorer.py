"""The static and contextual systems, opened from a model file."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from azmat.english.frequency import is_punctuation
from azmat.systems.additive.alignment.phrases import Phrases
from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.features import joined
from azmat.systems.additive.formula import Formula
from azmat.systems.additive.sides import unit
from azmat.systems.additive.static_features import align
from azmat.systems.notes import word_notes
from azmat.systems.system import Comparison, Explainer
from azmat.trees.sentence import ParsedPair, Sentence

# Weaker links are only what is left over from aligning one to one, and are not shown.
WEAKEST_WORD_LINK = 0.25
WEAKEST_PHRASE_LINK = 0.5


class AdditiveScorer(Explainer[Sentence]):
    """The intercept is the score of identical sentences, and differences take away from it."""

    def __init__(self, formula: Formula, extractor: Extractor) -> None:
        self.formula, self.extractor = formula, extractor
        self.intercept, self.bounds = formula.top, formula.bounds

    def prepare(self, texts: Sequence[str]) -> list[Sentence]:
        return self.extractor.prepare(texts)

    def notes(self, a: Sentence, b: Sentence) -> list[str]:
        return word_notes((a, b), self.unknown_words)

    def contributions(self, pairs: Sequence[ParsedPair]) -> pd.DataFrame:
        measures = map(self.formula.measures, self.extractor.batches(pairs))
        batches = list(map(self.formula.contributions, measures))
        return pd.DataFrame(joined(batches) if batches else {})

    def compare(self, a: Sentence, b: Sentence) -> Comparison:
        """Cosines of the GCG trees' nodes, and the very links on which the score rests."""
        alignment = align([(a, b)], self.extractor.lexicon)
        words, partner = alignment.words, alignment.partner
        first, _ = next(words.sides.pairs())
        vectors, position = self.extractor.word_vectors(words), words.position.tolist()
        under = _words_under_nodes(words, 0), _words_under_nodes(words, 1)
        cosines = (unit(under[0] @ vectors) @ unit(under[1] @ vectors).T).clip(-1, 1)
        word_links = [
            (position[i], position[partner[i]], min(similarity, 1))
            for i, similarity in enumerate(alignment.partner_similarity[first].tolist())
            if similarity >= WEAKEST_WORD_LINK
        ]
        phrases = Phrases(words, vectors)
        # The lowest node over just these words. The two trees may not bracket a phrase alike.
        node_of = {
            (at[0], at[-1]): node
            for nodes in under
            for node, at in reversed(list(enumerate(map(np.flatnonzero, nodes))))
            if len(at) > 1
        }
        nodes = [node_of.get(span) for span in zip(phrases.first, phrases.last, strict=True)]
        phrase_links = [
            (i, j, float(cosines[i, j]))
            for k, m, cosine in zip(*next(phrases.links()), strict=True)
            if cosine >= WEAKEST_PHRASE_LINK
            and (i := nodes[k]) is not None
            and (j := nodes[m]) is not None
        ]
        if words.sentences[0] is not a:  # The pair was put in alphabetical order.
            cosines = cosines.T
            word_links = [(j, i, similarity) for i, j, similarity in word_links]
            phrase_links = [(j, i, similarity) for i, j, similarity in phrase_links]
        return Comparison((a, b), "gcg", cosines, sorted(word_links) + sorted(phrase_links))

    def unknown_words(self, sentence: Sentence) -> list[str]:
        parse = sentence.dependencies
        tokens = list(zip(parse.words, parse.lemmas, parse.upos, strict=True))
        return [
            word
            for word, lexeme in zip(
                parse.words, self.extractor.lexicon.lexemes(tokens), strict=True
            )
            if not lexeme.is_known and not is_punctuation(word)
        ]


def _words_under_nodes(words: Words, side: int) -> np.ndarray:
    """One row per node of a sentence's GCG tree, with 1 for each of the pair's words under it."""
    spans, position = words.sentences[side].gcg.spans, words.position
    inside = (spans[:, :1] <= position) & (position < spans[:, 1:])
    return (inside & (words.sides.of_word == side)).astype(np.float32)
