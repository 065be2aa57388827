"""The one path from texts to features, for training, scoring and explanation alike."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from azmat.english.corrections import Typos, corrections, text_notes
from azmat.english.normalisation import normalise_english
from azmat.english.wordnet import WordNet
from azmat.systems.additive import evidence
from azmat.systems.additive.alignment import Alignment, align
from azmat.systems.additive.block import Reading, ReadPair, Words, read
from azmat.systems.additive.conflict_model import SIGN
from azmat.systems.additive.contraries import Contraries
from azmat.systems.additive.features import DIFFERENT, Features
from azmat.systems.additive.lexicon import Lexicon, Space, fit_space
from azmat.systems.additive.moves import Places, addressees, move_columns
from azmat.systems.system import Resources
from azmat.vectors.store import open_store

if TYPE_CHECKING:
    from azmat.vectors.encoder import Encoder


def with_emoji_named(text: str) -> str:
    """To an encoder they are all one unknown token."""
    if text.isascii():
        return text
    emoji = {c for c in text if c >= "\u2600" and unicodedata.category(c) == "So"}
    return " ".join(text.translate({ord(c): f" {unicodedata.name(c)} " for c in emoji}).split())


class Extractor:
    lexicon_type = Lexicon
    spell: Callable[[str], str] = staticmethod(with_emoji_named)  # for the encoder

    def __init__(
        self, resources: Resources, encoder: "Encoder | None", space: Space | None = None
    ) -> None:
        vectors = open_store(resources.folders["vectors"])
        wordnet = WordNet(resources.folders["wordnet"])
        self.lexicon = self.lexicon_type(vectors, space or fit_space(vectors), wordnet)
        self.parse, self.encoder = resources.parse, encoder
        self._typos, self._has_own_parse = Typos(wordnet), resources.is_corrected
        self.states = lru_cache(maxsize=1)(evidence.States)  # A block's batches share them.

    def prepare(self, texts: Sequence[str]) -> list[Reading]:
        verbatim = set(filter(self._has_own_parse, texts))
        parsed = self.parse([t if t in verbatim else normalise_english(t) for t in texts])
        suspects = [() if s.text in verbatim else self._typos.suspects(s.text) for s in parsed]
        return self._encoded(list(map(read, texts, parsed, suspects)))

    def corrected(self, pairs: Sequence[ReadPair]) -> list[ReadPair]:
        """The pairs with their typos mended, which takes both sentences."""
        wanted = {
            (at, side): (pair[side].text, tuple(found.items()))
            for at, pair in enumerate(pairs)
            if pair[0].suspects or pair[1].suspects
            for side, found in enumerate(self._corrections(*pair))
            if found
        }
        result, distinct = list(pairs), list(dict.fromkeys(wanted.values()))
        if distinct:
            parsed = self.parse([normalise_english(text, dict(found)) for text, found in distinct])
            readings = self._encoded(list(map(read, (text for text, _ in distinct), parsed)))
            mended = dict(zip(distinct, readings, strict=True))
            for (at, side), key in wanted.items():
                result[at] = (result[at][0], mended[key]) if side else (mended[key], result[at][1])
        return result

    def notes(self, a: Reading, b: Reading) -> list[str]:
        first, second = self._corrections(a, b)
        notes = text_notes(a.text, first, "the first sentence")
        return notes + text_notes(b.text, second, "the second sentence")

    def batches(self, pairs: Sequence[ReadPair]) -> Iterator[Features]:
        return map(self.features, self.alignments(self.corrected(pairs)))

    def alignments(self, pairs: Sequence[ReadPair]) -> Iterator[Alignment]:
        return align(pairs, self.lexicon)

    def features(self, alignment: Alignment) -> Features:
        words, places = alignment.words, Places(alignment)
        contraries = Contraries(alignment, places)
        # The "was" and "by" of a passive say nothing that its active does not.
        has_active = (places.voice_changed & places.shared)[words.head]
        alignment.equate(contraries.cancelled | (words.of(words.block.marks_passive) & has_active))
        columns = {
            **evidence.word_evidence(alignment, contraries.cancelled),
            **evidence.change_evidence(alignment, places),
            **move_columns(alignment, places, contraries.converses),
            **contraries.columns(),
            "weight.excused": contraries.excused,
        }
        measures = evidence.measure_pairs(alignment)
        # Between the same words, these could come only of a capital that misled the parser.
        same_words = np.flatnonzero(words.segments.own(~measures[DIFFERENT].repeat(2)))
        for name in filter(lambda name: name.startswith(SIGN), columns):
            columns[name][same_words] = 0
        columns[f"{SIGN}question"] = contraries.questions()
        columns[f"{SIGN}role swap: addressee"] = addressees(places)
        features = Features.of(words, columns, measures)
        if self.encoder is not None:
            states = self.states(words.block)
            features |= evidence.encoder_features(alignment, states, with_contrast=True)
        evidence.mark_reversals(features.words, contraries.reversal)
        return features

    def word_vectors(self, words: Words) -> np.ndarray:
        """Weighted so that a phrase's vector is the sum of its words'."""
        if self.encoder is None:
            return words.of(words.block.weighted_vectors)
        return words.of(self.states(words.block).weighted(words.block))

    def _encoded(self, readings: list[Reading]) -> list[Reading]:
        if self.encoder is None:
            return readings
        result, texts = [], [self.spell(reading.sentence.text) for reading in readings]
        for reading, encoded in zip(readings, self.encoder.encode(texts), strict=True):
            words, is_respelled = reading.sentence.words, encoded.text != reading.sentence.text
            pooling = encoded.pooling(list(map(self.spell, words)) if is_respelled else words)
            layers = pooling @ encoded.states, pooling @ encoded.embeddings
            result.append(replace(reading, encoding=(*layers, encoded.sentence_vector)))
        return result

    def _corrections(self, a: Reading, b: Reading) -> tuple[dict[str, str], dict[str, str]]:
        first, second = a.sentence.text, b.sentence.text
        return corrections(a.suspects, first, second), corrections(b.suspects, second, first)
