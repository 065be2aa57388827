"""The replica as a system. Under the name "replica" it fits all eight models, else that one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from azmat.artifacts import write_arrays
from azmat.compose.autoencoder import train_autoencoder
from azmat.compose.composer import Composer
from azmat.compose.matrices import train_matrices
from azmat.compose.subsystems import Learned, open_subsystems, read_learned
from azmat.files import identify
from azmat.systems import system
from azmat.systems.account import Account, Comparison
from azmat.systems.model_file import ModelFile
from azmat.systems.replica import models as replica
from azmat.systems.replica.blocks import Blocks, node_cosines
from azmat.systems.replica.models import MODELS, Linear, PairFeatures, Part, tree_subsystems
from azmat.systems.replica.svr import Fits, solver_table
from azmat.systems.system import Explainer, Fitted, Predictor, Resources, System, Training
from azmat.text import TextPair, batches
from azmat.trees.sentence import ParsedPair, Sentence
from azmat.vectors.store import open_store

_SHAPES: dict[str, dict[str, str]] = {
    "U": {"mean": "v", "components": "vd", "encoder": "ed", "encoder_bias": "d"},
    "G": {},
    "A": {"mean": "v", "labels": "n", "scales": "n", "entries": "nvv"},
}

# The published C and epsilon are for ratings from 0 to 5.
PUBLISHED_RANGE = 5


class Replica(Explainer[Sentence]):
    def __init__(self, file: ModelFile, resources: Resources) -> None:
        settings, self._resources = file.settings, resources
        learned = {name: file.section(name) for name in tree_subsystems(settings["model"])}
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
        return system.word_notes((a, b), self.unknown_words)

    def contributions(self, pairs: Sequence[ParsedPair]) -> pd.DataFrame:
        """One column per subsystem and kind of block, such as "G leaf"."""
        features = PairFeatures.of(pairs, self.composers)
        (added,) = _contributions([self._linear], features, self._blocks)
        return pd.DataFrame({part.name: values for part, values in added.items()})

    def accounts(self, texts: Sequence[TextPair], pairs: Sequence[ParsedPair]) -> list[Account]:
        """The replica judges no word, so none has points, and the verdicts on them are borrowed."""
        read = system.prepare_pairs(self._lender.prepare, [(a.text, b.text) for a, b in pairs])
        rows = self.contributions(pairs).to_dict("records")
        own: dict[str, Any] = {"intercept": self.intercept, "bounds": self.bounds, "shares": {}}
        lent = zip(self._lender.accounts(texts, read), rows, pairs, strict=True)
        return [
            replace(account, **own, contributions=row, compare=partial(self.compare, *pair))
            for account, row, pair in lent
        ]

    @cached_property
    def _lender(self) -> Explainer:
        # By name, or an edit of the additive system would rerun the replica's stages.
        return import_module("azmat.systems.additive.static").static_on(self._resources)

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
                best = block.argmax(axis=1)
                for i in np.flatnonzero(block.argmax(axis=0)[best] == np.arange(len(rows))):
                    alignment.append((int(rows[i]), int(columns[best[i]]), float(block[i].max())))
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
        features = PairFeatures.of(system.prepare_pairs(resources.parse, texts), suga.composers)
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
        part: file.arrays[f"weights/{part.name}"]
        for part in replica.parts_of(file.settings["model"])
    }
    return Linear(weights, file.settings["intercept"])


def extract(training: Training) -> None:
    replica.check_capacity(len(training.pairs))
    # The pipeline trains each composer in a stage of its own, on its corpus too.
    learned = read_learned(training.needs) if training.needs else _learn(training)
    for name, subsystem in (("autoencoder", "U"), ("matrices", "A")):
        write_arrays(training.features / name / "model.npz", learned[subsystem])
    resources = training.resources
    composers = open_subsystems(learned, resources.folders, training.params)
    parsed = (system.prepare_pairs(resources.parse, some) for some in batches(training.texts, 500))
    replica.write_features(training.features, (PairFeatures.of(one, composers) for one in parsed))


def fit(training: Training) -> Fitted:
    params, (low, high) = training.params, training.bounds
    scaled = {key: params["svr"][key] * (high - low) / PUBLISHED_RANGE for key in ("C", "epsilon")}
    svr, blocks = params["svr"] | scaled, Blocks.every(params["blocks"])
    names = [training.name] if training.name in MODELS else MODELS
    gold = training.pairs["gold"].to_numpy()
    summed = training.resources.stand_ins.get("grams", replica.summed_grams)
    features = replica.read_features(training.features, blocks)
    fitted = replica.fit_models(names, features, gold, blocks, svr, summed)
    settings = {key: params[key] for key in ("seed", "blocks", "matrices", "autoencoder")}
    settings |= {"svr": svr, "bounds": replica.score_bounds(svr)}
    learned, folders = read_learned(training.features), dict(training.resources.folders)
    models = [_model_file(name, *fitted[name], learned, folders, settings) for name in fitted]
    solver = [solver_table(name, "test", fits) for name, (_, fits) in fitted.items()]
    return Fitted(models, tables={"solver": pd.concat(solver)})


SYSTEM = System(Replica, extract, fit, open_all, replica.check_capacity)


def _learn(training: Training) -> Learned:
    params, resources = training.params, training.resources
    sentences = resources.parse(sorted({text for pair in training.texts for text in pair}))
    u, a = (open_store(resources.folders[f"vectors.{name}"]) for name in "UA")
    autoencoder, _ = train_autoencoder(sentences, u, params["autoencoder"], params["seed"])
    matrices = train_matrices(sentences, a, params["matrices"], params["seed"])
    return {"U": autoencoder.arrays(), "G": {}, "A": matrices.arrays()}


def _model_file(
    name: str, linear: Linear, fits: Fits, learned: Learned, folders: dict[str, Path], shared: dict
) -> ModelFile:
    """Everything that scoring needs but the parser and the word vectors."""
    arrays = {f"weights/{part.name}": weights for part, weights in linear.weights.items()}
    resources = {"parser": identify(folders["parser"])}
    for subsystem in tree_subsystems(name):
        own = dict(learned[subsystem])
        if subsystem == "A" and name == "leaf":
            # This model reads no phrase, so its file need not carry the matrices.
            own |= {key: own[key][:0] for key in ("labels", "triples", "entries", "scales")}
        arrays |= {f"{subsystem}/{key}": array for key, array in own.items()}
        resources[f"vectors.{subsystem}"] = identify(folders[f"vectors.{subsystem}"])
    settings = shared | {"model": name, "intercept": linear.intercept}
    provenance = {
        "duality_gap": float(fits.gap[0]),
        "iterations": int(fits.iterations[0]),
        "converged": bool(fits.converged[0]),
    }
    return ModelFile(name, "replica", settings, arrays, resources, provenance)
