"""All that an additive system learns from ratings: from features to named contributions."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from azmat.features.tables import Features
from azmat.models.additive_curves import Curves
from azmat.models.additive_ratings import SCALE
from azmat.models.additive_words import Evidence, WordModel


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

    def contributions(self, features: Features) -> dict[str, np.ndarray]:
        """What each part adds to the top score."""
        deductions = self.curves.deductions(
            features.pairs | self.words.measures(Evidence(features))
        )
        step = (self.top - self.bottom) / SCALE
        return {name: 0.0 - step * amount for name, amount in deductions.items()}

    def scores(self, features: Features) -> np.ndarray:
        return (self.top + sum(self.contributions(features).values(), np.zeros(1))).clip(
            *self.bounds
        )
