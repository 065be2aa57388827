"""Compare models, or ready-made scores, with people's ratings."""

import os
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from azmat.catalog import DEFAULT_MODEL
from azmat.errors import AzmatError
from azmat.model import Model, load
from azmat.runtime.engine import announce
from azmat.runtime.inputs import Pairs, text_pairs
from azmat.runtime.locate import PathLike
from azmat.stats.agreement import agreement, classification, held_out_labels
from azmat.stats.bootstrap import FEWEST_PAIRS, Bootstrap, Estimate, Statistic
from azmat.stats.correlation import Method, domain_rows, why_undefined
from azmat.systems.baselines import BASELINES
from azmat.tables.columns import is_yes_or_no, off_scale, one_spelling, parse_yes_or_no
from azmat.text import TextPair, pair_problem

CONFIDENCE = 0.95
RESAMPLES = 2000
SEED = 2015
_RESAMPLING = RESAMPLES, SEED, CONFIDENCE
METHODS: tuple[Method, ...] = ("pearson", "spearman")
MEANS: tuple[Statistic, ...] = ("mean", "weighted_mean")

Figures = dict[str, Any]
Columns = Mapping[str, np.ndarray]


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
    name; with neither, the default model is evaluated. ``scale`` is the ratings' lowest and
    highest point, onto which the models' scores are mapped.
    """
    texts = list(text_pairs(pairs))
    columns = _columns(ratings, "ratings", len(texts))
    gold = pd.DataFrame(columns).mean(axis=1).to_numpy()
    check_scale(np.column_stack(list(columns.values())), scale)
    if raters is not None:
        columns = _columns(raters, "raters", len(texts))
    if domains is not None and len(domains) != len(texts):
        raise AzmatError(f"there are {len(texts)} pairs, but {len(domains)} domains")
    if np.isnan(gold).all():
        raise AzmatError("no pair has a rating")

    usable = np.array([not pair_problem(*pair) for pair in texts])
    given = {} if predictions is None else _columns(predictions, "predictions", len(texts))
    systems = {name: np.where(usable, scores, np.nan) for name, scores in given.items()}
    models = {} if model is None and systems else _models(DEFAULT_MODEL if model is None else model)
    rows, seen = np.flatnonzero(usable & ~np.isnan(gold)), None
    for name, scorer in models.items():
        if progress:
            announce(scorer._file, len(rows))
        scores = np.full(len(gold), np.nan)
        scores[rows] = scorer.score([texts[i] for i in rows], workers=workers, progress=progress)
        if scale:
            scores = np.interp(scores, scorer._bounds(), scale)
        systems[f"{name} (model)" if name in systems else name] = scores
        if (known := scorer._file.has_seen(texts)) is not None:
            seen = known if seen is None else seen | known
    labels = one_spelling([""] * len(texts) if domains is None else list(map(str, domains)))
    return rated_figures(texts, gold, systems, labels, seen, columns if len(columns) > 1 else None)


def check_scale(ratings: np.ndarray, scale: Sequence[float] | None) -> None:
    """Refuse slips and codes for a missing rating. ``ratings`` has a row for each pair."""
    if causes := off_scale(ratings.ravel().tolist(), scale):
        places = np.argwhere(np.isin(ratings, list(causes)))[:50]
        raise AzmatError("\n".join(f"item {at[0]}: {causes[ratings[*at]]}" for at in places))


def _models(given: Model | PathLike | Mapping[str, Model | PathLike]) -> dict[str, Model]:
    if isinstance(given, Model | str | os.PathLike):
        given = {given.name if isinstance(given, Model) else str(given): given}
    if not isinstance(given, Mapping):
        raise AzmatError("model must be a model, its name, or a dict of these; see predictions=")
    return {name: one if isinstance(one, Model) else load(one) for name, one in given.items()}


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


def rated_figures(
    texts: Sequence[TextPair],
    gold: np.ndarray,
    systems: Columns,
    domains: Sequence[str],
    seen: np.ndarray | None = None,
    raters: Columns | None = None,
) -> Figures:
    """The first system's figures, then the others', the baselines' and the paired tests.

    A pair counts if it has a rating and a score from every system; a missing one is NaN.
    ``seen`` marks the pairs that a model was trained on. ``raters`` are several people's ratings.
    """
    rated = ~np.isnan(gold)
    used = rated & ~np.isnan(np.array(list(systems.values()))).any(axis=0)
    rules = {name + " (baseline)" * (name in systems): rule for name, rule in BASELINES.items()}
    baselines = {name: np.array([rule(*pair) for pair in texts]) for name, rule in rules.items()}
    everyone, labels = {**systems, **baselines}, np.array(domains, dtype=object)
    first, *others = systems
    # The mean of several people's labels lies from 0 to 1.
    are_labels = _are_labels(np.array(list((raters or {}).values()))) and np.nanmax(gold) <= 1

    def figures(rows: np.ndarray) -> Figures:
        chosen = {name: scores[rows] for name, scores in everyone.items()}
        sample = _Sample(gold[rows], chosen, labels[rows])
        own = {name: sample.figures(name) | sample.as_rater(name, are_labels) for name in systems}
        # Other systems are one family of comparisons, and the baselines another.
        tests = [sample.compare(first, n, len(kind)) for kind in (others, baselines) for n in kind]
        return {
            "pairs": int(rows.sum()),
            "system": first,
            **own.pop(first),
            "others": own,
            "raters": raters and _among_raters(raters, systems, rows),
            "baselines": {name: sample.figures(name) for name in baselines},
            "comparisons": tests,
        }

    overlap = None
    if seen is not None:
        count = int((seen & used).sum())
        overlap = {"pairs": count, "without": figures(used & ~seen) if count else None}
    return {
        **figures(used),
        "unrated": int((~rated).sum()),
        "unscored": int((rated & ~used).sum()),
        "seen_in_training": overlap,
        "confidence": CONFIDENCE,
        "resamples": RESAMPLES,
    }


def _among_raters(raters: Columns, systems: Columns, rows: np.ndarray) -> Figures:
    """One rater against another, and a system against one rater, on the pairs that two rated."""
    rows = rows & (np.isfinite(list(raters.values())).sum(axis=0) > 1)
    columns = [ratings[rows] for ratings in raters.values()]
    between = agreement(list(combinations(columns, 2)), *_RESAMPLING)
    are_labels = _are_labels(np.array(columns))

    def against_each(scores: np.ndarray) -> Figures:
        said = (held_out_labels(scores, rater, SEED) if are_labels else scores for rater in columns)
        return agreement(list(zip(said, columns, strict=True)), *_RESAMPLING)

    return {
        "names": list(raters),
        "pairs": int(rows.sum()),
        # Neither of two raters is the standard, so there is no bias.
        "between": between | {"bias": None, "bias_interval": None},
        "systems": {name: against_each(scores[rows]) for name, scores in systems.items()},
    }


def _are_labels(ratings: np.ndarray) -> bool:
    return np.array_equal(np.unique(ratings[~np.isnan(ratings)]), [0, 1])


class _Sample:
    def __init__(self, gold: np.ndarray, scores: dict[str, np.ndarray], labels: np.ndarray) -> None:
        self.gold, self.scores = gold, scores
        self.domains = domain_rows(labels)
        self.smallest = min(map(len, self.domains.values()), default=0)

        def resample(strata: np.ndarray | None) -> dict[Method, Bootstrap]:
            return {m: Bootstrap(gold, scores, strata, *_RESAMPLING, m) for m in METHODS}

        self.within = self.pooled = resample(labels)
        if self.smallest < FEWEST_PAIRS and len(self.domains) > 1:
            # Tiny strata would pin their pairs in place, and narrow the pooled interval.
            self.pooled = resample(None)

    def figures(self, system: str) -> Figures:
        scores = self.scores[system]
        pooled = {method: self.pooled[method].interval(system, "pooled") for method in METHODS}
        figures = _figures(pooled, why_undefined(self.gold, scores))
        domains = {}
        for domain, rows in self.domains.items():
            found = {m: self.within[m].interval(system, domain=domain) for m in METHODS}
            reason = why_undefined(self.gold[rows], scores[rows])
            domains[domain] = {"pairs": len(rows), **_figures(found, reason)}
        for mean in MEANS:
            found = {method: self.within[method].interval(system, mean) for method in METHODS}
            reason = "a domain's correlation is undefined" if domains else figures["undefined"]
            figures[mean] = _figures(found, reason, self.smallest >= FEWEST_PAIRS)
        return {**figures, "domains": domains}

    def as_rater(self, system: str, are_labels: bool) -> Figures:
        """Its agreement with ratings, or with yes/no labels: of several, with their majority."""
        scores, gold = self.scores[system], self.gold
        if _are_labels(gold) or (are_labels and gold.min(initial=1) < 0.5 < gold.max(initial=0)):
            scores, yes = scores[gold != 0.5], gold[gold != 0.5] > 0.5
            return {"agreement": None, "labels": classification(scores, yes, *_RESAMPLING)}
        found = agreement([(scores, gold)], *_RESAMPLING)
        del found["pearson"], found["pearson_interval"]
        # Does one reach well beyond the other, as 0-5 does beyond 0-1, or 1-7 beyond 0-5?
        low, high = sorted(np.abs([scores, gold]).max(axis=1, initial=0))
        found["scales_differ"] = bool(len(gold) >= FEWEST_PAIRS and high > 1.35 * low)
        return {"agreement": found, "labels": None}

    def compare(self, first: str, second: str, comparisons: int) -> Figures:
        """The paired test of the difference in pooled Pearson r."""
        test = self.pooled["pearson"].difference(first, second, "pooled", comparisons=comparisons)
        figures = {"difference": test.value, "interval": test.limits, "p": test.p}
        return {"first": first, "second": second, **figures, "corrected_for": comparisons}


def _figures(found: Mapping[Method, Estimate], reason: str | None, limits: bool = True) -> Figures:
    figures: Figures = {method: r.value for method, r in found.items()}
    figures |= {f"{method}_interval": r.limits if limits else None for method, r in found.items()}
    return figures | {"undefined": reason if found["pearson"].value is None else None}
