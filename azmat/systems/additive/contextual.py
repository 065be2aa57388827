"""The contextual system: the static one, and a sentence encoder's states."""

import numpy as np

from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.space import Space
from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.encoder_features import EncoderFeatures
from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.features import Features
from azmat.systems.additive.system import additive_system
from azmat.systems.system import Resources


class ContextualExtractor(Extractor):
    def __init__(self, resources: Resources, space: Space | None = None) -> None:
        super().__init__(resources, space)
        self._encoder = EncoderFeatures(resources.folders["encoder"], resources.threads)

    def features(self, alignment: Alignment) -> Features:
        return super().features(alignment) | self._encoder.features(alignment)

    def word_vectors(self, words: Words) -> np.ndarray:
        return self._encoder.word_vectors(words)


SYSTEM = additive_system(ContextualExtractor)
