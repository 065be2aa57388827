"""The replica's models, the parts each is made of, and the one path from pairs to features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from azmat.compose.composer import Composer
from azmat.errors import AzmatError, nearest
from azmat.systems.replica import surface
from azmat.systems.replica.blocks import KINDS, Blocks
from azmat.systems.replica.cosines import NodeCosines, node_cosines
from azmat.trees.sentence import ParsedPair

TREE_SUBSYSTEMS = ("U", "G", "A")
# Table 1 leaves out one subsystem at a time. Table 2 keeps S and one kind of block.
ABLATIONS = ("SUGA", "UGA", "SUA", "SGA", "SUG")
MODELS = (*ABLATIONS, "leaf", "comp", "cross")


class Part(NamedTuple):
    """Feature columns that models include or leave out together."""

    subsystem: str
    kind: str

    @property
    def name(self) -> str:
        return f"{self.subsystem} {self.kind}"


SURFACE = Part("S", "surface")


def parts_of(model: str) -> list[Part]:
    if model not in MODELS:
        raise AzmatError(f"no replica model is called {model!r}; try {nearest(model, MODELS)!r}")
    subsystems, kinds = (model, KINDS) if model in ABLATIONS else ("SUGA", (model,))
    parts = [Part(it, kind) for it in TREE_SUBSYSTEMS if it in subsystems for kind in kinds]
    return [SURFACE, *parts] if "S" in subsystems else parts


def tree_subsystems(model: str) -> list[str]:
    return [it for it in TREE_SUBSYSTEMS if any(part.subsystem == it for part in parts_of(model))]


@dataclass(frozen=True)
class PairFeatures:
    """Some pairs' surface features and raw cosines. Blocks are expanded only when needed."""

    surface: np.ndarray
    cosines: dict[str, list[NodeCosines]]

    @classmethod
    def of(cls, pairs: Sequence[ParsedPair], composers: Mapping[str, Composer]) -> "PairFeatures":
        cosines = {name: node_cosines(composer, pairs) for name, composer in composers.items()}
        return cls(surface.surface_features(pairs), cosines)

    def __len__(self) -> int:
        return len(self.surface)

    def __getitem__(self, rows: slice) -> "PairFeatures":
        return PairFeatures(self.surface[rows], {k: it[rows] for k, it in self.cosines.items()})

    def columns(self, part: Part, blocks: Blocks) -> np.ndarray:
        if part == SURFACE:
            return self.surface
        return blocks.of_kind(part.kind).expand(self.cosines[part.subsystem])


def score_bounds(svr: Mapping[str, Any]) -> tuple[float, float] | None:
    return (0.0, 5.0) if svr["clip"] else None


def clip_scores(scores: np.ndarray, svr: Mapping[str, Any]) -> np.ndarray:
    bounds = score_bounds(svr)
    return scores.clip(*bounds) if bounds else scores
