"""A plug-in composer as a model: the phrase study's arm "phrases", with every fit behind it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from azmat.compose.composer import Composer
from azmat.compose.head_word import HeadWord
from azmat.compose.plugin import Plugin, PluginFile
from azmat.compose.pooled import PairChunk
from azmat.errors import AzmatError
from azmat.files import sha256
from azmat.systems.model_file import ModelFile
from azmat.systems.system import Resources, Scorer, System, word_notes
from azmat.trees.sentence import ParsedPair, Sentence
from azmat.vectors.store import WordVectors, open_store

KIND = "composer"
SCORING_ARMS = ("leaves", "phrases")
# Raised when the pooled features or the default readout change their meaning.
FEATURES = 1


class ComposerModel(Scorer[Sentence]):
    def __init__(self, file: ModelFile, resources: Resources) -> None:
        self.settings, self._parse = file.settings, resources.parse
        if self.settings["features"] != FEATURES:
            raise AzmatError(f"the model {file.name} is from a later release. Upgrade AZMAT.")
        for path, checksum in self.settings["reads"].items():
            is_plain = Path(path).is_file() or Path(path).is_dir()  # A device may never end.
            if not is_plain or sha256(Path(path)) != checksum:
                cause = f"missing or changed. The composer of the model {file.name} reads it"
                raise AzmatError(f"{path}: {cause}, and in training its SHA-256 was {checksum}.")
        if not 1 <= self.settings["fits"] <= 100:
            raise ValueError("its number of fits is not one that params.yaml allows")
        self._vectors = open_store(resources.folders["vectors"])
        source = PluginFile(resources.folders[KIND], self.settings[KIND]["sha256"])
        plugin = open_plugin(source, self._vectors, self.settings["seed"])
        self.fits: list[Mapping[str, Composer]] = [
            {
                arm: plugin.fitted(file.section(f"{arm}/{fit}"), arm != "leaves")
                for arm in SCORING_ARMS
            }
            for fit in range(self.settings["fits"])
        ]

    def prepare(self, texts: Sequence[str]) -> list[Sentence]:
        return self._parse(texts)

    def scores(self, pairs: Sequence[ParsedPair]) -> np.ndarray:
        return self.raw_scores(pairs).clip(0, 5)

    def raw_scores(self, pairs: Sequence[ParsedPair]) -> np.ndarray:
        chunk = PairChunk(pairs, self.settings["seed"])
        features = mean_features([chunk.pool_arms(fit) for fit in self.fits])
        leaves, phrases = (
            features[list(ridge["weights"])].to_numpy() @ list(ridge["weights"].values())
            + ridge["intercept"]
            for ridge in (self.settings["ridges"][arm] for arm in SCORING_ARMS)
        )
        return np.where(features["has_phrases"], phrases, leaves)

    def notes(self, a: Sentence, b: Sentence) -> list[str]:
        return word_notes((a, b), self._unknown_words)

    def _unknown_words(self, sentence: Sentence) -> list[str]:
        rows = self._vectors.rows(sentence.words)
        return [word for word, row in zip(sentence.words, rows, strict=True) if row < 0]


def open_plugin(file: PluginFile, vectors: WordVectors, seed: int) -> Any:
    """A ``Plugin``, or its like for a PyTorch class, which composes only once it is fitted."""
    if "compose" in file.names or not hasattr(file.names.get("Composer"), "state_dict"):
        return Plugin(file, vectors, seed)
    from azmat.compose.network import NetworkPlugin

    return NetworkPlugin(file, HeadWord(vectors, seed))


def mean_features(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.DataFrame(np.mean(tables, axis=0), columns=tables[0].columns)


SYSTEM = System(open=ComposerModel)
