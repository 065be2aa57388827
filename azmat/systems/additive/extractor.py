"""The one path from parsed pairs to features, for training, scoring and explanation alike."""

from collections.abc import Iterator, Sequence

import numpy as np

from azmat.batches import batches
from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.space import Space
from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.features import Features
from azmat.systems.additive.static_features import align, open_lexicon, static_features
from azmat.systems.system import Resources
from azmat.trees.sentence import ParsedPair

# Words a batch: enough to spread numpy's overhead, few enough to stay in the processor's cache.
BATCH_WORDS = 6000


class Extractor:
    def __init__(self, resources: Resources, space: Space | None = None) -> None:
        self.prepare = resources.parse
        self.lexicon = open_lexicon(
            resources.folders["vectors"], resources.folders["wordnet"], space
        )

    def batches(self, pairs: Sequence[ParsedPair]) -> Iterator[Features]:
        for batch in batches(pairs, BATCH_WORDS, lambda it: len(it[0].words) + len(it[1].words)):
            yield self.features(align(batch, self.lexicon))

    def features(self, alignment: Alignment) -> Features:
        return static_features(alignment)

    def word_vectors(self, words: Words) -> np.ndarray:
        """Weighted so that a phrase's vector is the sum of its words'."""
        return words.weighted_vectors
