"""Train a model on a user's rated pairs, on whatever scale they were rated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from azmat.errors import AzmatError
from azmat.identity import identify
from azmat.progress import progress_bar
from azmat.resources.spacy_model import NAME as DEFAULT_PARSER
from azmat.resources.wordnet import fetch_wordnet
from azmat.scoring.locate import PathLike, prepare
from azmat.scoring.model import Model
from azmat.scoring.parsing import TRAINING_WORDS, TextPair, chunked, shared_parser
from azmat.settings import default_params
from azmat.stats.correlation import is_constant
from azmat.stats.folds import SENTENCE_FOLDS, known_folds, sentence_folds, sentence_groups
from azmat.systems.additive.training import train_additive
from azmat.systems.replica import scorer as replica
from azmat.systems.replica.training import train_replica
from azmat.systems.seen_pairs import remember_pairs
from azmat.systems.system import ParsedPair, predict
from azmat.text import pair_problem

SYSTEMS = ("static", "contextual", "SUGA")
FEWEST_PAIRS = 10
# The published C and epsilon are for ratings from 0 to 5.
PUBLISHED_RANGE = 5


@dataclass(frozen=True)
class Recipe:
    """What to train and with what. None is the default of params.yaml."""

    system: str = "static"
    penalty: float | None = None  # static and contextual; by default, chosen by cross-validation
    C: float | None = None  # SUGA
    vectors: PathLike | None = None
    parser: PathLike | None = None
    encoder: PathLike | None = None

    def check(self) -> None:
        if self.system not in SYSTEMS:
            raise AzmatError(f"system must be one of {', '.join(SYSTEMS)}, not {self.system!r}")
        unused = {"static": ("C", "encoder"), "contextual": ("C",), "SUGA": ("penalty", "encoder")}
        for name in unused[self.system]:
            if getattr(self, name) is not None:
                raise AzmatError(f"{self.system} has no {name}")
        for name, value in (("penalty", self.penalty), ("C", self.C)):
            if value is not None and not 0 < value < np.inf:
                raise AzmatError(f"{name} must be a positive number, not {value}")

    def folders(self, params: Mapping[str, Any]) -> dict[str, Path]:
        folders = {
            "vectors": prepare("vectors", self.vectors or params["vectors"]["default"]),
            "parser": prepare("parser", self.parser or DEFAULT_PARSER),
        }
        if self.system != "SUGA":
            folders["wordnet"] = fetch_wordnet()
        if self.system == "contextual":
            folders["encoder"] = prepare("encoder", self.encoder or params["contextual"]["encoder"])
        return folders


@dataclass(frozen=True)
class Trained:
    model: Model
    # Each pair's score from a model that saw neither of its sentences. None if that was not
    # asked for, or if shared sentences link all the pairs.
    held_out: np.ndarray | None
    folds: int


def train(
    recipe: Recipe,
    texts: Sequence[TextPair],
    gold: np.ndarray,
    domains: Sequence[str] | None = None,
    cross_validate: bool = True,
    progress: bool = False,
) -> Trained:
    recipe.check()
    _check_pairs(recipe, texts, gold)
    params = default_params()
    table = pd.DataFrame(texts, columns=["a", "b"]).assign(domain=list(domains or [""] * len(gold)))
    separable = sentence_groups(table["a"], table["b"]).max() > 0
    if separable:
        folds = sentence_folds(table["a"], table["b"], SENTENCE_FOLDS, params["seed"])
    else:
        # Good enough to choose a penalty, but not to report.
        folds = known_folds(table, SENTENCE_FOLDS, params["seed"])
    cross_validate = cross_validate and separable

    folders = recipe.folders(params)
    pairs = _parse(texts, folders["parser"], progress)
    held_out: np.ndarray | None
    if recipe.system == "SUGA":
        scale = float(np.ptp(gold)) / PUBLISHED_RANGE
        svr = params["svr"]
        svr = {**svr, "C": (recipe.C or svr["C"]) * scale, "epsilon": svr["epsilon"] * scale}
        params = {**params, "svr": svr}
        file = train_replica("SUGA", pairs, gold, folders, params)
        held_out = _refit(pairs, gold, folds, folders, params, progress) if cross_validate else None
    else:
        penalties = [recipe.penalty] if recipe.penalty else params[recipe.system]["penalties"]
        bounds = float(gold.min()), float(gold.max())
        file, held_out = train_additive(
            recipe.system, pairs, gold, table["domain"].tolist(), folders, penalties, folds, bounds
        )
    model = Model(remember_pairs(file, texts), folders)
    return Trained(model, held_out if cross_validate else None, int(folds.max()) + 1)


def _check_pairs(recipe: Recipe, texts: Sequence[TextPair], gold: np.ndarray) -> None:
    if gold.shape != (len(texts),):
        raise AzmatError(f"there are {len(texts)} pairs, but ratings of shape {gold.shape}")
    if recipe.system == "SUGA":
        replica.check_capacity(len(texts))
    problems = [
        f"item {number}: {problem}"
        for number, (pair, rating) in enumerate(zip(texts, gold, strict=True))
        if (problem := pair_problem(*pair) or ("" if np.isfinite(rating) else "it has no rating"))
    ]
    if problems:
        raise AzmatError("\n  ".join(["cannot train on these pairs:", *problems]))
    if len(texts) < FEWEST_PAIRS:
        raise AzmatError(f"training needs at least {FEWEST_PAIRS} rated pairs, not {len(texts)}")
    if is_constant(gold):
        raise AzmatError(f"every rating is {gold[0]:g}, so there is nothing to learn")


def _parse(texts: Sequence[TextPair], folder: Path, progress: bool) -> list[ParsedPair]:
    parser = shared_parser(folder, identify(folder).sha256)
    parser.capacity = TRAINING_WORDS
    counted = progress_bar(texts, "Parsing", shown=progress)
    return [pair for chunk in chunked(counted) for pair in parser.parse_pairs(chunk)]


def _refit(
    pairs: Sequence[ParsedPair],
    gold: np.ndarray,
    folds: np.ndarray,
    folders: Mapping[str, Path],
    params: Mapping[str, Any],
    progress: bool,
) -> np.ndarray:
    """SUGA's composers learn from the sentences, so each fold trains everything anew."""
    held_out = np.empty(len(gold))
    for fold in progress_bar(np.unique(folds), "Cross-validating", shown=progress, unit="folds"):
        inside, outside = (np.flatnonzero(at).tolist() for at in (folds != fold, folds == fold))
        file = train_replica("SUGA", [pairs[i] for i in inside], gold[inside], folders, params)
        held_out[outside] = predict(replica.open_system(file, folders), [pairs[i] for i in outside])
    return held_out
