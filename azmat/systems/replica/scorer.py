"""A saved replica model, as a system that scores and explains."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from azmat.compose.composer import Composer
from azmat.compose.subsystems import open_subsystems
from azmat.systems.account import Account, Comparison
from azmat.systems.model_file import ModelFile
from azmat.systems.replica.blocks import Blocks, node_cosines
from azmat.systems.replica.features import PairFeatures, Part, parts_of, tree_subsystems
from azmat.systems.replica.fitting import Linear
from azmat.systems.system import Explainer, Predictor, Resources, prepare_pairs, word_notes
from azmat.text import TextPair
from azmat.trees.sentence import ParsedPair, Sentence

_SHAPES: dict[str, dict[str, str]] = {
    "U": {"mean": "v", "components": "vd", "encoder": "ed", "encoder_bias": "d"},
    "G": {},
    "A": {"mean": "v", "labels": "n", "scales": "n", "entries": "nvv"},
}


class Replica(Explainer[Sentence]):
    def __init__(self, file: ModelFile, resources: Resources) -> None:
        settings, self._resources = file.settings, resources
        learned = {name: _section(file, name) for name in tree_subsystems(settings["model"])}
        for name in learned:
            file.check_shapes({f"{name}/{key}": axes for key, axes in _SHAPES[name].items()})
        if max(settings["blocks"]["words"], settings["blocks"]["max_depth"]) > 100:
            raise ValueError("its blocks are larger than params.yaml allows")
        self.composers = open_subsystems(learned, resources.folders, settings)
        self._linear, self._blocks = _linear(file), Blocks.every(settings["blocks"])
        self.intercept = self._linear.intercept
        self.bounds = tuple(settings["bounds"]) if settings["bounds"] else None

    def prepare(self, texts: Sequence[str]) -> list[Sentence]:
        return self._resources.parse(texts)

    def notes(self, a: Sentence, b: Sentence) -> list[str]:
        return word_notes((a, b), self.unknown_words)

    def contributions(self, pairs: Sequence[ParsedPair]) -> pd.DataFrame:
        """One column per subsystem and kind of block, such as "G leaf"."""
        features = PairFeatures.of(pairs, self.composers)
        (added,) = _contributions([self._linear], features, self._blocks)
        return pd.DataFrame({part.name: values for part, values in added.items()})

    def accounts(self, texts: Sequence[TextPair], pairs: Sequence[ParsedPair]) -> list[Account]:
        """The replica judges no word, so none has points, and the verdicts on them are borrowed."""
        read = prepare_pairs(self._lender.prepare, [(a.text, b.text) for a, b in pairs])
        rows = self.contributions(pairs).to_dict("records")
        own: dict[str, Any] = {"intercept": self.intercept, "bounds": self.bounds, "shares": {}}
        return [
            replace(account, **own, contributions=row, compare=partial(self.compare, *pair))
            for account, row, pair in zip(
                self._lender.accounts(texts, read), rows, pairs, strict=True
            )
        ]

    @cached_property
    def _lender(self) -> Explainer:
        # By name, or an edit of the additive system would rerun the replica's stages.
        return import_module("azmat.systems.additive.lending").static_on(self._resources)

    def compare(self, a: Sentence, b: Sentence) -> Comparison:
        """G's cosines, or else A's. The replica aligns nothing: these are mutual best matches."""
        composer: Composer = self.composers.get("G") or self.composers["A"]
        ((depths_a, depths_b, values),) = node_cosines(composer, [(a, b)])
        similarities = values.astype(float)
        alignment = []
        for phrases in (False, True):
            rows, columns = (np.flatnonzero((side > 0) == phrases) for side in (depths_a, depths_b))
            block = similarities[np.ix_(rows, columns)]
            if block.size:
                back = block.argmax(axis=0)
                alignment += [
                    (int(rows[i]), int(columns[j]), float(block[i, j]))
                    for i, j in enumerate(block.argmax(axis=1))
                    if back[j] == i
                ]
        return Comparison((a, b), composer.tree_kind, similarities, alignment)

    def unknown_words(self, sentence: Sentence) -> list[str]:
        """The words that one or more of the subsystems has no vector for."""
        words = [word for word in sentence.words if any(map(str.isalnum, word))]
        known = np.all([each.vectors.lookup(words)[1] for each in self.composers.values()], axis=0)
        return [word for word, found in zip(words, known, strict=True) if not found]


def open_all(files: Sequence[ModelFile], resources: Resources) -> Predictor:
    """The models of one fit, which share SUGA's cosines and their expansion into blocks."""
    [whole] = [file for file in files if file.name == "SUGA"]
    suga, models = Replica(whole, resources), list(map(_linear, files))
    bounds = suga.bounds or (-np.inf, np.inf)

    def predict(texts: Sequence[TextPair]) -> dict[str, np.ndarray]:
        features = PairFeatures.of(prepare_pairs(resources.parse, texts), suga.composers)
        added = _contributions(models, features, suga._blocks)
        return {
            file.name: (np.sum([*parts.values()], 0) + model.intercept).clip(*bounds)
            for file, model, parts in zip(files, models, added, strict=True)
        }

    return predict


def _contributions(
    models: Sequence[Linear], features: PairFeatures, blocks: Blocks
) -> list[dict[Part, np.ndarray]]:
    """What each part adds to each pair's score, for models that share one expansion."""
    added = [{part: np.empty(len(features)) for part in model.weights} for model in models]
    for start in range(0, len(features), 200):
        rows = slice(start, start + 200)
        for part in dict.fromkeys(part for model in models for part in model.weights):
            columns = features[rows].columns(part, blocks).astype(np.float64)
            for model, values in zip(models, added, strict=True):
                if part in values:
                    values[part][rows] = columns @ model.weights[part]
    return added


def _linear(file: ModelFile) -> Linear:
    weights = {
        part: file.arrays[f"weights/{part.name}"] for part in parts_of(file.settings["model"])
    }
    return Linear(weights, file.settings["intercept"])


def _section(file: ModelFile, name: str) -> dict[str, np.ndarray]:
    prefix, arrays = f"{name}/", file.arrays
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
