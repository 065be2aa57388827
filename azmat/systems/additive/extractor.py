"""The one path from texts to features, for training, scoring and explanation alike."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from azmat.batches import batches
from azmat.english.notes import text_notes
from azmat.english.tidy import tidy
from azmat.english.typos import Typos
from azmat.english.wordnet import WordNet
from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.contraries import Contraries
from azmat.systems.additive.alignment.evidence import (
    change_evidence,
    mark_reversals,
    sentence_vectors,
    word_evidence,
)
from azmat.systems.additive.alignment.lexicon import Lexicon
from azmat.systems.additive.alignment.measures import measure_pairs
from azmat.systems.additive.alignment.moves import move_columns
from azmat.systems.additive.alignment.places import Places
from azmat.systems.additive.alignment.reading import Reading, read
from azmat.systems.additive.alignment.space import Space, fit_space
from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.features import Features
from azmat.systems.additive.states import (
    contrast_features,
    encode,
    state_features,
    with_emoji_named,
)
from azmat.systems.system import Resources
from azmat.vectors.store import open_store

if TYPE_CHECKING:
    from azmat.vectors.encoder import Encoder

# Raise this when a feature changes its meaning, and keep the old one for the models that name it.
FEATURE_VERSION = 2
# Words a batch: enough to spread numpy's overhead, few enough to stay in the processor's cache.
BATCH_WORDS = 6000

ReadPair = tuple[Reading, Reading]


class Extractor:
    lexicon_type = Lexicon
    spell = staticmethod(with_emoji_named)  # for the encoder

    def __init__(
        self, resources: Resources, encoder: "Encoder | None", space: Space | None = None
    ) -> None:
        vectors = open_store(resources.folders["vectors"])
        wordnet = WordNet(resources.folders["wordnet"])
        self.lexicon = self.lexicon_type(vectors, space or fit_space(vectors), wordnet)
        self.parse, self.encoder = resources.parse, encoder
        self._typos = lru_cache(maxsize=2000)(Typos(wordnet).corrections)  # Notes ask again.

    def prepare(self, texts: Sequence[str]) -> list[Reading]:
        return list(map(read, texts, self.parse(list(map(tidy, texts)))))

    def corrected(self, pairs: Sequence[ReadPair]) -> list[ReadPair]:
        """The pairs with their typos mended, which takes both sentences."""
        readings = [it for pair in pairs for it in pair]
        found = [it for pair in pairs for it in self._corrections(*pair)]
        mended = {at: tidy(readings[at].text, it) for at, it in enumerate(found) if it}
        if not mended:
            return list(pairs)
        for at, sentence in zip(mended, self.parse(list(mended.values())), strict=True):
            readings[at] = read(readings[at].text, sentence)
        return list(zip(readings[::2], readings[1::2], strict=True))

    def notes(self, a: Reading, b: Reading) -> list[str]:
        first, second = self._corrections(a, b)
        return [
            *text_notes(a.text, first, "the first sentence"),
            *text_notes(b.text, second, "the second sentence"),
        ]

    def batches(self, pairs: Sequence[ReadPair]) -> Iterator[Features]:
        return map(self.features, self.alignments(self.corrected(pairs)))

    def alignments(self, pairs: Sequence[ReadPair]) -> Iterator[Alignment]:
        sized = batches(pairs, BATCH_WORDS, lambda it: len(it[0].tokens) + len(it[1].tokens))
        return map(self.align, sized)

    def align(self, pairs: Sequence[ReadPair]) -> Alignment:
        """Each pair is put in alphabetical order, so (A, B) and (B, A) give the same numbers."""
        ordered = [it for pair in pairs for it in sorted(pair, key=lambda it: it.sentence.text)]
        return Alignment(Words(ordered, self.lexicon), self.lexicon)

    def features(self, alignment: Alignment) -> Features:
        words, sentences = alignment.words, sentence_vectors(alignment.words)
        places = Places(alignment)
        contraries = Contraries(alignment, places)
        # The "was" and "by" of a passive say nothing that its active does not.
        alignment.equate(
            contraries.undone
            | (words.marks_passive & (places.revoiced & places.shared)[words.head])
        )
        columns = {
            **word_evidence(alignment, sentences, contraries.undone),
            **change_evidence(alignment, places, self.lexicon),
            **move_columns(
                alignment, places, contraries.turned, words.vectors @ self.lexicon.person
            ),
            **contraries.columns(),
        }
        features = Features.of(words.sides, columns, measure_pairs(alignment, sentences))
        if self.encoder is not None:
            states = encode(self.encoder, words, self.spell)
            features |= state_features(alignment, states) | contrast_features(alignment, states)
        mark_reversals(features.words, contraries.reversal)
        return features

    def word_vectors(self, words: Words) -> np.ndarray:
        """Weighted so that a phrase's vector is the sum of its words'."""
        if self.encoder is None:
            return words.weighted_vectors
        return encode(self.encoder, words, self.spell).weighted(words)

    def _corrections(self, a: Reading, b: Reading) -> tuple[dict[str, str], dict[str, str]]:
        first, second = a.sentence.text, b.sentence.text
        return self._typos(first, second), self._typos(second, first)
