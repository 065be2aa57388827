"""Evaluate models or ready-made scores on a caller's rated pairs: ``azmat.evaluate``."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from azmat.errors import AzmatError
from azmat.model import Model, load
from azmat.runtime.inputs import Pairs, text_pairs
from azmat.runtime.locate import PathLike
from azmat.tables.domains import usual_spellings
from azmat.tables.numbers import is_yes_or_no, parse_yes_or_no
from azmat.tasks.evaluate.evaluation import Figures, rated_figures
from azmat.text import pair_problem


def evaluate(
    pairs: Pairs,
    ratings: ArrayLike | pd.DataFrame | Mapping[str, ArrayLike],
    model: Model | PathLike | Mapping[str, Model | PathLike] | None = None,
    *,
    predictions: ArrayLike | Mapping[str, ArrayLike] | None = None,
    raters: ArrayLike | pd.DataFrame | Mapping[str, ArrayLike] | None = None,
    domains: Sequence[str] | None = None,
    scale: tuple[float, float] | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Figures:
    """The figures that ``azmat evaluate --json`` prints.

    ``ratings`` has a number or a yes/no label for each pair, NaN if it has none; or a column for
    each rater, whose mean is then the rating. To keep a rating of your own beside the raters'
    columns, give those as ``raters``. ``model`` and ``predictions`` take one system, or several by
    name; with neither, ``static`` is evaluated. ``scale`` is the ratings' lowest and highest
    point, onto which the models' scores are mapped.
    """
    texts = list(text_pairs(pairs))
    columns = _columns(ratings, "ratings", len(texts))
    gold = pd.DataFrame(columns).mean(axis=1).to_numpy()
    if raters is not None:
        columns = _columns(raters, "raters", len(texts))
    if domains is not None and len(domains) != len(texts):
        raise AzmatError(f"there are {len(texts)} pairs, but {len(domains)} domains")
    if scale is not None and not (np.isfinite(scale).all() and scale[0] < scale[1]):
        raise AzmatError("the scale must be two numbers, the lower one first")
    if np.isnan(gold).all():
        raise AzmatError("no pair has a rating")

    usable = np.array([not pair_problem(*pair) for pair in texts])
    given = {} if predictions is None else _columns(predictions, "predictions", len(texts))
    systems = {name: np.where(usable, scores, np.nan) for name, scores in given.items()}
    models = _models(model if model is not None or systems else "static")
    if scale and not models:
        raise AzmatError("the scale is for a model's scores; predictions are taken as they are")
    rows, seen = np.flatnonzero(usable & ~np.isnan(gold)), None
    for name, it in models.items():
        scores = np.full(len(gold), np.nan)
        scores[rows] = it.score([texts[i] for i in rows], workers=workers, progress=progress)
        if scale:
            scores = np.interp(scores, it._bounds(), scale)
        systems[f"{name} (model)" if name in systems else name] = scores
        if (known := it._file.has_seen(texts)) is not None:
            seen = known if seen is None else seen | known
    labels = [""] * len(texts) if domains is None else list(map(str, domains))
    labels = list(map(usual_spellings(labels).__getitem__, labels))
    return rated_figures(texts, gold, systems, labels, seen, columns if len(columns) > 1 else None)


def _models(given: Model | PathLike | Mapping[str, Model | PathLike] | None) -> dict[str, Model]:
    if given is None:
        return {}
    if isinstance(given, Model | str | os.PathLike):
        given = {given.name if isinstance(given, Model) else str(given): given}
    if not isinstance(given, Mapping):
        raise AzmatError("model must be a model, its name, or a dict of these; see predictions=")
    return {name: it if isinstance(it, Model) else load(it) for name, it in given.items()}


def _columns(given: Any, what: str, size: int) -> dict[str, np.ndarray]:
    """By name: from a sequence, an array or frame of several columns, or a dict of sequences."""
    try:
        if isinstance(given, Mapping):
            given = {name: list(values) for name, values in given.items()}
        frame = pd.DataFrame(given)
        if isinstance(frame.columns, pd.RangeIndex):
            several = frame.shape[1] > 1
            frame.columns = [f"{what} {n + 1}" if several else what for n in frame.columns]
        columns = {str(name): _numbers(values) for name, values in frame.items()}
    except (TypeError, ValueError):
        raise AzmatError(f"{what} must be numbers or yes/no labels, one for each pair") from None
    if len(frame) != size or not columns:
        raise AzmatError(f"there are {size} pairs, but {len(frame)} {what}")
    if any(np.isinf(values).any() for values in columns.values()):
        raise AzmatError(f"{what} must be finite")
    return columns


def _numbers(values: pd.Series) -> np.ndarray:
    if is_yes_or_no(cells := [str(value) for value in values]):
        return np.array(list(map(parse_yes_or_no, cells)))
    return pd.to_numeric(values).to_numpy(dtype=float, na_value=np.nan)
