"""All that an additive system learns from ratings: from features to named contributions."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from azmat.systems.additive.curves import Curves
from azmat.systems.additive.features import Columns, Features
from azmat.systems.additive.ratings import SCALE
from azmat.systems.additive.word_model import Evidence, WordModel


@dataclass(frozen=True)
class Formula:
    words: WordModel
    curves: Curves
    # The ratings of unrelated and of identical sentences, on the raters' own scale.
    bottom: float
    top: float

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Formula":
        words, curves = WordModel(**settings["words"]), Curves(**settings["curves"])
        return cls(words, curves, settings["bottom"], settings["top"])

    def settings(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def bounds(self) -> tuple[float, float]:
        return min(self.bottom, self.top), max(self.bottom, self.top)

    def measures(self, features: Features) -> Columns:
        return features.pairs | self.words.measures(Evidence(features))

    def contributions(self, measures: Columns) -> Columns:
        """What each part adds to the top score."""
        step = (self.top - self.bottom) / SCALE
        # Subtracted from 0.0, since a negated zero prints as -0.
        return {name: 0.0 - step * it for name, it in self.curves.deductions(measures).items()}

    def scores(self, measures: Columns) -> np.ndarray:
        parts = list(self.contributions(measures).values())
        return (self.top + np.sum(parts, axis=0)).clip(*self.bounds)

    def predict(self, features: Features) -> np.ndarray:
        return self.scores(self.measures(features))
