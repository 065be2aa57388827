"""Pearson's r and Spearman's rho, and the three ways to sum them up over domains.

A correlation that does not exist is None, never NaN or 0; :func:`why_undefined` gives the reason.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Method = Literal["pearson", "spearman"]


class Summary(NamedTuple):
    """The means leave out domains with constant ratings, where no system has a correlation."""

    by_domain: dict[str, float | None]
    sizes: dict[str, int]
    mean: float | None
    weighted_mean: float | None  # by the domains' sizes: SemEval's official score
    pooled: float | None  # one correlation over all pairs


def is_constant(values: np.ndarray) -> bool:
    """Whether the values differ by no more than rounding error."""
    return len(values) < 2 or bool(np.ptp(values) <= 1e-12 * np.abs(values).max())


def why_undefined(gold: ArrayLike, prediction: ArrayLike) -> str | None:
    gold, prediction = np.asarray(gold, dtype=float), np.asarray(prediction, dtype=float)
    if gold.shape != prediction.shape:
        raise ValueError(f"{len(gold)} ratings but {len(prediction)} predictions")
    if len(gold) < 2:
        return "there are fewer than two rated pairs"
    for name, values in (("rating", gold), ("prediction", prediction)):
        if not np.isfinite(values).all():
            return f"a {name} is missing or infinite"
        if is_constant(values):
            return f"every {name} is {values[0]:g}"
    return None


def centred(values: np.ndarray) -> np.ndarray:
    """Values about their mean, at a scale where squares neither overflow nor vanish."""
    values = values / (np.abs(values).max() or 1)
    return values - values.mean()


def pearson(gold: ArrayLike, prediction: ArrayLike) -> float | None:
    if why_undefined(gold, prediction):
        return None
    x, y = centred(np.asarray(gold, dtype=float)), centred(np.asarray(prediction, dtype=float))
    return float(np.clip((x * y).sum() / np.sqrt((x * x).sum() * (y * y).sum()), -1, 1))


def spearman(gold: ArrayLike, prediction: ArrayLike) -> float | None:
    from scipy.stats import rankdata

    is_defined = not why_undefined(gold, prediction)
    return pearson(rankdata(gold), rankdata(prediction)) if is_defined else None


def numbered(keys: Iterable[Hashable]) -> np.ndarray:
    """Number the distinct keys in order of first appearance."""
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, keys), int)


def domain_rows(domains: Iterable[str]) -> dict[str, np.ndarray]:
    """The positions of each domain's pairs, with the domains in alphabetical order."""
    rows: dict[str, list[int]] = {}
    for position, domain in enumerate(domains):
        rows.setdefault(str(domain), []).append(position)
    return {domain: np.array(rows[domain]) for domain in sorted(rows)}


def summarise(
    gold: ArrayLike, prediction: ArrayLike, domains: Iterable[str], method: Method = "pearson"
) -> Summary:
    """Correlations over the rated pairs: those whose gold is not NaN."""
    gold, prediction = np.asarray(gold, dtype=float), np.asarray(prediction, dtype=float)
    rated = ~np.isnan(gold)
    gold, prediction = gold[rated], prediction[rated]
    rows = domain_rows(np.array(list(domains), dtype=object)[rated])
    correlate = {"pearson": pearson, "spearman": spearman}[method]
    by_domain = {domain: correlate(gold[at], prediction[at]) for domain, at in rows.items()}
    sizes = {domain: len(at) for domain, at in rows.items()}
    usable = [domain for domain, at in rows.items() if not is_constant(gold[at])]
    values = [r for domain in usable if (r := by_domain[domain]) is not None]
    mean = weighted_mean = None
    if usable and len(values) == len(usable):
        mean = float(np.mean(values))
        weighted_mean = float(np.average(values, weights=[sizes[domain] for domain in usable]))
    return Summary(by_domain, sizes, mean, weighted_mean, correlate(gold, prediction))
