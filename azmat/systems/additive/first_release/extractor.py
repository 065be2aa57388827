"""Where version 1 differs: it reads text as given, has plainer roles, and has its own measures."""

from collections.abc import Sequence

import numpy as np

from azmat.english.clauses import Slots
from azmat.english.forms import is_word, number, plain, spelled_out
from azmat.english.roles import roles
from azmat.english.tokens import Canonical
from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.evidence import word_evidence
from azmat.systems.additive.alignment.lexicon import Lexicon, Token
from azmat.systems.additive.alignment.measures import measure_pairs
from azmat.systems.additive.alignment.phrases import Phrases
from azmat.systems.additive.alignment.reading import Reading
from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.features import Features
from azmat.systems.additive.first_release.conflicts import Conflicts
from azmat.systems.additive.first_release.encoder_features import first_state_features
from azmat.systems.additive.sides import dots
from azmat.trees.sentence import Sentence


class FirstLexicon(Lexicon):
    def _canonical(self, token: Token) -> tuple[Canonical, str]:
        lower, lemma = spelled_out(*token[:3])
        lemma = self.wordnet.base_form(lemma) if token[2] == "PROPN" else lemma
        if value := number(lower):
            return Canonical(lower, value, value, "quantity"), lemma
        return Canonical(lower, plain(lower), plain(lemma), "word"), lemma


class FirstExtractor(Extractor):
    lexicon_type = FirstLexicon
    spell = staticmethod(str)

    def prepare(self, texts: Sequence[str]) -> list[Reading]:
        return list(map(_read, self.parse(texts)))

    def notes(self, a: Reading, b: Reading) -> list[str]:
        return []

    def features(self, alignment: Alignment) -> Features:
        words, sides, nearest = alignment.words, alignment.words.sides, alignment.nearest
        stock, conflicts = words.stock, Conflicts(alignment)
        at_stake = sides.f_score(alignment.nearest_similarity, words.information) ** 2
        measures = measure_pairs(alignment) | {
            "word alignment: same lemma": 1 - sides.f_score(words.same(nearest), words.information),
            "phrase alignment": 1 - Phrases(stock, stock.weighted_vectors).similarity(words.order),
            "negation": conflicts.negation * at_stake,
            "antonyms": conflicts.antonyms * at_stake,
            "role swap": conflicts.role_swap * at_stake,
        }
        side = sides.of_word
        place = (np.arange(len(words)) - sides.bounds[side] + 0.5) / sides.lengths[side]
        evidence = word_evidence(alignment, conflicts.cancelled[side // 2]) | {
            "match.context.distance": np.abs(place - place[nearest]),
            "match.topic": dots(
                words.of(stock.vectors), stock.sentence_vectors[words.order[side ^ 1]]
            ),
        }
        features = Features.of(sides, evidence, measures)
        if self.encoder is None:
            return features
        return features | first_state_features(alignment, self.states(stock))


def _read(sentence: Sentence) -> Reading:
    parse = sentence.dependencies
    tokens = [(*it, "") for it in zip(parse.words, parse.lemmas, parse.upos, strict=True)]
    found = Slots(*roles(parse), list(range(len(tokens))))
    return Reading(sentence.text, sentence, tokens, list(map(is_word, parse.words)), found)
