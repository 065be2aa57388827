"""Train a model on a user's rated pairs, on any scale; also as a scikit-learn regressor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from azmat.catalog import DEFAULT_MODEL, TRAINABLE
from azmat.errors import AzmatError
from azmat.model import Model
from azmat.progress import progress_bar
from azmat.runtime.engine import TRAINING_WORDS, announce, parser_in
from azmat.runtime.inputs import Pairs, text_pairs
from azmat.runtime.locate import PathLike, choose_resources
from azmat.settings import default_params
from azmat.stats.correlation import is_constant, numbered
from azmat.stats.folds import SENTENCE_FOLDS, group_folds, known_folds, sentence_groups
from azmat.systems import system as systems
from azmat.systems.system import Fitted, Resources, System, Training, score_texts, untrained
from azmat.tasks.evaluate import check_scale
from azmat.text import TextPair, pair_problem
from azmat.trees.sentence import Sentence

FEWEST_PAIRS = 10


@dataclass(eq=False, repr=False)
class Options:
    """What to train and with what. None is the default of params.yaml."""

    system: str = DEFAULT_MODEL
    penalty: float | None = None
    C: float | None = None
    vectors: PathLike | None = None
    parser: PathLike | None = None
    encoder: PathLike | None = None
    entailer: PathLike | None = None
    scale: Sequence[float] | None = None

    def params(self) -> dict[str, Any]:
        if self.system not in TRAINABLE:
            raise AzmatError(f"system must be one of {', '.join(TRAINABLE)}, not {self.system!r}")
        declared, params = TRAINABLE[self.system], default_params()
        has = {role: role in declared["resources"] for role in ("encoder", "entailer")}
        has |= {"penalty": self.system in declared["fit"], "C": "svr" in declared["fit"]}
        for name in has:
            if not has[name] and getattr(self, name) is not None:
                raise AzmatError(f"{self.system} has no {name}")
        for name, value in (("penalty", self.penalty), ("C", self.C)):
            if value is not None and not 0 < value < np.inf:
                raise AzmatError(f"{name} must be a positive number, not {value}")
        if self.penalty:
            params[self.system]["penalties"] = [self.penalty]
        params["svr"]["C"] = self.C or params["svr"]["C"]
        return params


class Trained(NamedTuple):
    model: Model
    # Each pair's score from a model that saw neither of its sentences, or none of its group.
    # None if that was not asked for, or if shared sentences link all the pairs.
    held_out: np.ndarray | None
    folds: int
    bounds: tuple[float, float]


def train(
    options: Options,
    texts: Sequence[TextPair],
    gold: np.ndarray,
    domains: Sequence[str] | None = None,
    cross_validate: bool = True,
    progress: bool = False,
    groups: Sequence[str] | None = None,
    start: Model | None = None,
) -> Trained:
    """``groups`` are kept whole in the folds. ``start`` is a model to adapt, with its resources."""
    params = options.params()
    declared = TRAINABLE[options.system]
    system = import_module(declared["module"]).SYSTEM
    system.check_size(len(texts))
    _check_pairs(texts, gold)
    check_scale(gold, options.scale)
    low, high = map(float, options.scale or (gold.min(), gold.max()))
    table = pd.DataFrame(texts, columns=["a", "b"]).assign(gold=gold)
    table["domain"] = table["dataset"] = list(domains or [""] * len(gold))
    linked = sentence_groups(table["a"], table["b"]) if groups is None else numbered(groups)
    if separable := len(set(linked)) > 1:
        folds = group_folds(linked, SENTENCE_FOLDS, params["seed"])
    else:
        # Good enough to choose a penalty, but not to report.
        folds = known_folds(table, SENTENCE_FOLDS, params["seed"])
    folders = start._folders if start else choose_resources(declared["resources"], vars(options))
    if progress:
        announce(untrained(options.system, folders), len(texts))
    parser = parser_in(folders)
    parser.recent.capacity = TRAINING_WORDS
    with progress_bar(None, "Reading", shown=progress, unit="sentences") as bar:

        def parse(sentences: Sequence[str]) -> list[Sentence]:
            bar.update(len(sentences))
            return parser(sentences)

        resources, bounds = Resources(folders, parse), (low, high)
        training = Training(options.system, table, params, resources, Path(), None, folds, bounds)
        training = replace(training, start=start._file if start else None)
        fitted = _extract_and_fit(system, training)
    held_out = fitted.held_out if cross_validate and separable else None
    if cross_validate and separable and held_out is None:
        held_out = _refit(system, training, progress)
    return Trained(Model(fitted.models[0], folders), held_out, int(folds.max()) + 1, bounds)


def _check_pairs(texts: Sequence[TextPair], gold: np.ndarray) -> None:
    if gold.shape != (len(texts),):
        raise AzmatError(f"there are {len(texts)} pairs, but ratings of shape {gold.shape}")
    unrated = np.where(np.isfinite(gold), "", "it has no rating")
    causes = (pair_problem(*pair) or lack for pair, lack in zip(texts, unrated, strict=True))
    if problems := [f"item {number}: {cause}" for number, cause in enumerate(causes) if cause]:
        raise AzmatError("\n  ".join(["cannot train on these pairs:", *problems]))
    if len(texts) < FEWEST_PAIRS:
        raise AzmatError(f"training needs at least {FEWEST_PAIRS} rated pairs, not {len(texts)}")
    if is_constant(gold):
        raise AzmatError(f"every rating is {gold[0]:g}, so there is nothing to learn")


def _extract_and_fit(system: System, training: Training) -> Fitted:
    with TemporaryDirectory(prefix="azmat-") as folder:
        training = replace(training, features=Path(folder))
        system.extract(training)
        return systems.fit_system(system, training)


def _refit(system: System, training: Training, progress: bool) -> np.ndarray:
    """For features that learn from the sentences, as SUGA's do: each fold trains everything."""
    folds, held_out = training.folds, np.empty(len(training.pairs))
    for fold in progress_bar(np.unique(folds), "Cross-validating", shown=progress, unit="folds"):
        inside = replace(training, pairs=training.pairs[folds != fold], folds=folds[folds != fold])
        outside = list(compress(training.texts, folds == fold))
        [file] = _extract_and_fit(system, inside).models
        held_out[folds == fold] = score_texts(system.open(file, training.resources), outside)
    return held_out


class SimilarityRegressor(Options, RegressorMixin, BaseEstimator):
    """Learns ratings, on any scale, from a list of pairs or a table of two columns.

    ``system`` is a name that ``azmat train --system`` takes. SUGA has ``C``; the others have a
    ridge ``penalty``, which by default each fit chooses by cross-validation. ``vectors``,
    ``parser``, ``encoder`` and ``entailer`` are paths to your own. ``scale`` is the lowest and the
    highest rating, by default those of ``y``. Clones in one process share their parses.

    After ``fit``, ``model_`` is an :class:`azmat.Model`, which can explain and be saved.
    """

    def fit(self, X: Pairs, y: ArrayLike) -> Self:
        try:
            gold = np.asarray(y, dtype=float)
        except (TypeError, ValueError):
            raise AzmatError("y must be numbers, one for each pair") from None
        self.model_ = train(self, list(text_pairs(X)), gold, cross_validate=False).model
        return self

    def predict(self, X: Pairs) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.score(X, workers=1)  # in this process, where the parses are

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags
