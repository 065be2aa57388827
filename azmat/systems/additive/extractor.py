"""The one path from parsed pairs to features, for training, scoring and explanation alike."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from azmat.systems.additive.alignment.space import Space
from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.features import Features
from azmat.systems.additive.static_features import align, open_lexicon, static_features
from azmat.trees.sentence import Sentence

# Words a batch: enough to spread numpy's overhead, few enough to stay in the processor's cache.
BATCH_WORDS = 6000

Pairs = Sequence[tuple[Sentence, Sentence]]


class Extractor:
    """Static features and, if ``folders`` has an encoder, contextual ones."""

    def __init__(self, folders: Mapping[str, Path], space: Space | None = None) -> None:
        self.lexicon = open_lexicon(folders["vectors"], folders["wordnet"], space)
        self._encoder = None
        if "encoder" in folders:
            from azmat.systems.additive.encoder_features import EncoderFeatures

            self._encoder = EncoderFeatures(folders["encoder"])

    def batches(self, pairs: Pairs) -> Iterator[Features]:
        for batch in batched(pairs):
            alignment = align(batch, self.lexicon)
            features = static_features(alignment)
            yield features | self._encoder.features(alignment) if self._encoder else features

    def word_vectors(self, words: Words) -> np.ndarray:
        """Weighted so that a phrase's vector is the sum of its words'."""
        return self._encoder.word_vectors(words) if self._encoder else words.weighted_vectors


def batched(pairs: Pairs) -> Iterator[Pairs]:
    start = words = 0
    for end, (a, b) in enumerate(pairs, start=1):
        words += len(a.words) + len(b.words)
        if words >= BATCH_WORDS or end == len(pairs):
            yield pairs[start:end]
            start, words = end, 0
