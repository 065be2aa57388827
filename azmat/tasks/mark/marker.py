"""The shipped markers, a few logistic regressions each, and what they find in a response."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from azmat.errors import AzmatError
from azmat.files import read_json
from azmat.systems.model_file import ModelFile

FOLDER = Path(__file__).parent / "markers"  # `make marker` fits them.
MARKERS = {"entailment": "entailment", "contextual": "static", "static": "static"}  # by system
# How a response treats a part of a reference, or an idea. Also the order of an answer's marks.
SAID, CONTRADICTED, MISSING = range(3)
LABELS = "correct", "contradictory", "incorrect"
# What was found in one response: only numbers, so that it can be cached without its text.
Measured = dict[str, np.ndarray]


class Part(NamedTuple):
    """An idea, or a chunk of a reference."""

    text: str
    status: int
    passage: tuple[int, int]  # where the response says or contradicts it, or else comes nearest
    probability: float | None = None  # that an idea is said
    before: str = ""  # the reference's words, such as "and", since the last chunk


class Evidence(NamedTuple):
    words: str = ""
    missing: str = ""
    contradicted: str = ""
    reference: str = ""
    parts: Sequence[Part] = ()


class Regression(NamedTuple):
    mean: np.ndarray
    scale: np.ndarray
    weights: np.ndarray  # features by classes
    bias: np.ndarray

    def standardise(self, features: np.ndarray) -> np.ndarray:
        """Clipped, so that a response unlike any in training gets no extreme verdict."""
        return ((features - self.mean) / self.scale).clip(-4, 4)

    def logits(self, features: np.ndarray) -> np.ndarray:
        return self.standardise(features) @ self.weights + self.bias


class Marker(NamedTuple):
    fitted_with: dict[str, Any]  # the model, its resources, and the data with their terms
    answers: Regression
    classmates: np.ndarray  # weights for the mean features of a question's answers
    recalled: Regression  # whether a passage is about an idea
    asserted: Regression  # whether, if so, it says the idea


def marker_of(model: ModelFile) -> Marker:
    if model.system not in MARKERS:
        raise AzmatError(f"the model {model.name} cannot mark; use entailment or static")
    stored = read_json(FOLDER / f"{MARKERS[model.system]}.json")
    for name in ("answers", "recalled", "asserted"):
        stored[name] = Regression(*(np.array(stored[name][key]) for key in Regression._fields))
    stored["classmates"] = np.array(stored["classmates"])
    marker = Marker(**stored)
    if "entailer" not in resources_lacking(marker, model):
        return marker
    # Weights on one entailment model's states mean nothing for another's.
    mean, scale, weights = (array[: len(marker.classmates)] for array in marker.answers[:3])
    return marker._replace(answers=Regression(mean, scale, weights, marker.answers.bias))


def resources_lacking(marker: Marker, model: ModelFile) -> dict[str, str]:
    """By role, what the marker was fitted with and the model has not."""
    own = {(role, identity.name) for role, identity in model.resources.items()}
    return dict(sorted(marker.fitted_with["resources"].items() - own))
