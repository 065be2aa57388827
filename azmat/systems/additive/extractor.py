"""The one path from texts to features, for training, scoring and explanation alike."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from azmat.english.normalisation import normalise_english
from azmat.english.notes import text_notes
from azmat.english.typos import Typos, corrections
from azmat.english.wordnet import WordNet
from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.block import ReadPair, blocks
from azmat.systems.additive.alignment.contraries import Contraries
from azmat.systems.additive.alignment.evidence import (
    change_evidence,
    mark_reversals,
    word_evidence,
)
from azmat.systems.additive.alignment.lexicon import Lexicon
from azmat.systems.additive.alignment.measures import measure_pairs
from azmat.systems.additive.alignment.moves import move_columns
from azmat.systems.additive.alignment.places import Places
from azmat.systems.additive.alignment.reading import Reading, read
from azmat.systems.additive.alignment.space import Space, fit_space
from azmat.systems.additive.alignment.stock import Stock
from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.features import Features
from azmat.systems.additive.states import States, state_features, with_emoji_named
from azmat.systems.system import Resources
from azmat.vectors.store import open_store

if TYPE_CHECKING:
    from azmat.vectors.encoder import Encoder

# Raise this when a feature changes its meaning, and keep the old one for the models that name it.
FEATURE_VERSION = 2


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
        self._typos, self._is_corrected = Typos(wordnet), resources.is_corrected
        self.states = lru_cache(maxsize=1)(self._states)  # A block's batches share them.

    def prepare(self, texts: Sequence[str]) -> list[Reading]:
        kept = set(filter(self._is_corrected, texts))
        sentences = self.parse(
            [text if text in kept else normalise_english(text) for text in texts]
        )
        suspects = [() if it.text in kept else self._typos.suspects(it.text) for it in sentences]
        return list(map(read, texts, sentences, suspects))

    def corrected(self, pairs: Sequence[ReadPair]) -> list[ReadPair]:
        """The pairs with their typos mended, which takes both sentences."""
        wanted = defaultdict(list)
        for at, pair in enumerate(pairs):
            if pair[0].suspects or pair[1].suspects:
                for side, found in enumerate(self._corrections(*pair)):
                    if found:
                        wanted[pair[side].text, tuple(found.items())].append((at, side))
        result = list(pairs)
        sentences = (
            self.parse([normalise_english(text, dict(found)) for text, found in wanted])
            if wanted
            else []
        )
        for ((text, _), places), sentence in zip(wanted.items(), sentences, strict=True):
            mended = read(text, sentence)
            for at, side in places:
                result[at] = (result[at][0], mended) if side else (mended, result[at][1])
        return result

    def notes(self, a: Reading, b: Reading) -> list[str]:
        first, second = self._corrections(a, b)
        return [
            *text_notes(a.text, first, "the first sentence"),
            *text_notes(b.text, second, "the second sentence"),
        ]

    def batches(self, pairs: Sequence[ReadPair]) -> Iterator[Features]:
        return map(self.features, self.alignments(self.corrected(pairs)))

    def alignments(self, pairs: Sequence[ReadPair]) -> Iterator[Alignment]:
        for block in blocks(pairs, self.lexicon):
            yield from block.alignments()

    def features(self, alignment: Alignment) -> Features:
        words, places = alignment.words, Places(alignment)
        contraries = Contraries(alignment, places)
        # The "was" and "by" of a passive say nothing that its active does not.
        is_mark = words.of(words.stock.marks_passive)
        alignment.equate(
            contraries.undone | (is_mark & (places.revoiced & places.shared)[words.head])
        )
        columns = {
            **word_evidence(alignment, contraries.undone),
            **change_evidence(alignment, places),
            **move_columns(alignment, places, contraries.turned),
            **contraries.columns(),
        }
        features = Features.of(words.sides, columns, measure_pairs(alignment))
        if self.encoder is not None:
            features |= state_features(alignment, self.states(words.stock), with_contrast=True)
        mark_reversals(features.words, contraries.reversal)
        return features

    def word_vectors(self, words: Words) -> np.ndarray:
        """Weighted so that a phrase's vector is the sum of its words'."""
        if self.encoder is None:
            return words.of(words.stock.weighted_vectors)
        return words.of(self.states(words.stock).weighted(words.stock))

    def _states(self, stock: Stock) -> States:
        assert self.encoder
        return States(self.encoder, self.spell, stock)

    def _corrections(self, a: Reading, b: Reading) -> tuple[dict[str, str], dict[str, str]]:
        first, second = a.sentence.text, b.sentence.text
        return corrections(a.suspects, first, second), corrections(b.suspects, second, first)
