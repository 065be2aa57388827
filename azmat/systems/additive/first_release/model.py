"""Open a model of version 1, whose curves also deduct for conflicts."""

from typing import Any

import numpy as np

from azmat.systems.additive.features import Columns
from azmat.systems.additive.formula import Curves, Formula
from azmat.systems.additive.sides import Sides, greater, lesser
from azmat.systems.additive.word_model import WordModel


class _FirstWordModel(WordModel):
    def summarise(self, sides: Sides, match: np.ndarray, weight: np.ndarray) -> Columns:
        heaviest = sides.largest(weight * (1 - match)).astype(float)
        return super().summarise(sides, match, weight) | {
            "heaviest unmatched word: lesser": lesser(heaviest),
            "heaviest unmatched word: greater": greater(heaviest),
        }


def first_formula(settings: dict[str, Any]) -> Formula:
    words, curves = _FirstWordModel(**settings["words"]), Curves(**settings["curves"])
    return Formula(words, curves, None, settings["bottom"], settings["top"])
