"""Learn a user's way of marking, as a correction to the shipped marker.

A decision is the mark of an answer, or the credit for one idea in one response. Its group is its
question or its idea. The correction is a Gaussian process on the logits, at its mode: a linear
part that all decisions share, and a kernel within each group, so that like answers get like marks.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse
from scipy.special import log_softmax

from azmat.errors import AzmatError
from azmat.stats.correlation import numbered
from azmat.stats.folds import group_folds
from azmat.tables.columns import is_missing, is_number, off_scale, parse_number
from azmat.tasks.mark.marker import LABELS
from azmat.text import normalise

FOLDS = 10
MOST_LANDMARKS = 300  # of a group's marked decisions, so that time grows linearly with the marks

MOST_LABELS = 101
_RANGE = re.compile(r"(\d{1,6})(?:[-–](\d{1,6}))?")


class Decisions(NamedTuple):
    rows: np.ndarray  # each one's response
    groups: np.ndarray
    untaught: np.ndarray  # the shipped marker's log probabilities
    shared: np.ndarray  # features, each scaled by the prior deviation of its weight
    kernel: Callable[[np.ndarray, np.ndarray], np.ndarray]  # between two lists of one group


class Agreement(NamedTuple):
    """With the user's marks, each predicted without its own row. The interval is of 95%."""

    value: float
    low: float
    high: float


class Lesson(NamedTuple):
    measure: str  # "accuracy" or "kappa"
    rows: int
    taught: Agreement
    untaught: Agreement
    helped: bool

    def __str__(self) -> str:
        taught, untaught = ("{:.2f} [{:.2f}, {:.2f}]".format(*figures) for figures in self[2:4])
        what = f"{self.measure} against your {self.rows:,} marked rows, with a 95% interval"
        used = "the taught" if self.helped else "so the untaught"
        return f"held-out {what}: {taught} taught, {untaught} untaught; {used} marker is used"


def teach(
    decisions: Decisions, given: np.ndarray, classes: np.ndarray, translate: bool, measure: str
) -> tuple[np.ndarray, Lesson]:
    """Log probabilities of the user's labels. ``given`` has each decision's label, or -1.

    ``classes`` has a row for each label; like labels have like rows. With ``translate``, the
    labels are not the shipped marker's, so even the untaught marker must learn what they mean.
    """
    marked = np.flatnonzero(given >= 0)
    design = sparse.hstack([decisions.shared, _within_groups(decisions, marked)], format="csr")
    centred = decisions.untaught - decisions.untaught.mean(axis=1, keepdims=True)
    verdicts = np.c_[centred, np.ones(len(given))]

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        untaught = decisions.untaught
        if translate:
            untaught = verdicts @ _fit(verdicts[train], 0, given[train], classes)
        weights = _fit(design[train], untaught[train], given[train], classes)
        return log_softmax([untaught[test], untaught[test] + design[test] @ weights], axis=2)

    folds, labels = group_folds(numbered(decisions.rows[marked]), FOLDS, seed=0), given[marked]
    held_out = np.empty((2, len(marked), len(classes)))
    for fold in range(folds.max() + 1):
        held_out[:, folds == fold] = predict(marked[folds != fold], marked[folds == fold])
    rows = decisions.rows[marked]
    untaught, taught = (agreement(labels, said, rows, measure) for said in held_out.argmax(axis=2))
    likelihoods = held_out[:, np.arange(len(labels)), labels].sum(axis=1)
    helped = bool((taught.value, likelihoods[1]) > (untaught.value, likelihoods[0]))
    logits = predict(marked, np.arange(len(given)))[int(helped)]
    lesson = Lesson(measure, len(set(rows)), taught, untaught, helped)
    return log_softmax(logits * _sharpness(held_out[int(helped)], labels), axis=1), lesson


def agreement(given: np.ndarray, found: np.ndarray, rows: np.ndarray, measure: str) -> Agreement:
    """Accuracy, or Cohen's kappa for labels of 0 and 1, by a Bayesian bootstrap of whole rows."""
    is_kappa, draws = measure == "kappa", np.random.default_rng(0)
    # Each row's counts of no and no, no and yes, yes and no, yes and yes.
    counts = np.zeros((rows.max() + 1, 4))
    np.add.at(counts, (rows, 2 * given + found if is_kappa else 1 * (given != found)), 1)
    counts = counts[counts.any(axis=1)]
    resampled = draws.exponential(size=(1000, len(counts))) @ counts
    if is_kappa:  # A few rows may agree by luck, so the decisions within them vary too.
        resampled = draws.gamma(resampled)
    # Jeffreys' half a hit and half a miss, or a few marks that all agree would show no doubt.
    totals = np.vstack([counts.sum(axis=0), resampled + draws.gamma(0.25, size=(1000, 4))])
    neither, ours_only, hers_only, both = totals.T / totals.sum(axis=1)
    agreed, hers, ours = neither + both, hers_only + both, ours_only + both
    chance = is_kappa * (hers * ours + (1 - hers) * (1 - ours))
    value, *spread = ((agreed - chance) / (1 - chance).clip(1e-9)).tolist()
    low, high = np.quantile(spread, [0.025, 0.975]).tolist()
    return Agreement(value, min(low, value), max(high, value))


def to_review(confidence: np.ndarray, accuracy: float) -> np.ndarray:
    """The least confident, until the rest are expected to reach the accuracy. Ties go together."""
    ranked = np.sort(confidence)[::-1]
    falls_short = np.cumsum(ranked) / np.arange(1, len(ranked) + 1) < accuracy
    return confidence <= ranked[falls_short].max(initial=-1)


def _within_groups(decisions: Decisions, marked: np.ndarray) -> sparse.csr_array:
    """Features whose products are the kernel within a group, and 0 between groups (Nyström)."""
    order = np.argsort(decisions.groups, kind="stable")
    is_marked, blocks = np.isin(np.arange(len(order)), marked), []
    for members in np.split(order, np.flatnonzero(np.diff(decisions.groups[order])) + 1):
        own = np.flatnonzero(is_marked[members])
        if not len(own):
            blocks.append(np.zeros((len(members), 1)))
            continue
        landmarks = own[:: len(own) // MOST_LANDMARKS + 1]
        kernel = decisions.kernel(members, members[landmarks])
        values, vectors = np.linalg.eigh(kernel[landmarks])
        blocks.append(kernel @ vectors / np.sqrt(values.clip(1e-4)))
    return sparse.csr_array(sparse.block_diag(blocks))[np.argsort(order)]


def _fit(design: Any, offset: Any, labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Multinomial logistic regression on top of an offset, which scikit-learn's cannot take."""
    targets, shape = np.eye(len(classes))[labels], (design.shape[1], classes.shape[1])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        found = log_softmax(offset + design @ flat.reshape(shape) @ classes.T, axis=1)
        gradient = design.T @ ((np.exp(found) - targets) @ classes)
        return flat @ flat / 2 - (found * targets).sum(), flat + gradient.ravel()

    start = np.zeros(shape).ravel()
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7})
    return best.x.reshape(shape) @ classes.T


def _sharpness(held_out: np.ndarray, labels: np.ndarray) -> float:
    """The factor on the logits that calibrates them. A prior keeps it near 1 for few marks."""

    def loss(factor: float) -> float:
        found = log_softmax(factor * held_out, axis=1)[np.arange(len(labels)), labels]
        return 2 * np.log(factor) ** 2 - found.sum()

    return optimize.minimize_scalar(loss, bounds=(0.05, 2), method="bounded").x


class Labels(NamedTuple):
    names: list[str]  # as she first typed each
    given: np.ndarray  # each row's, or -1 if it has none, or one that cannot teach
    classes: np.ndarray  # a row for each label; neighbouring points have like rows
    shipped: list[int] | None  # her label for each of the shipped marker's, if she uses those


def is_blank(mark: str) -> bool:
    return is_missing(mark) and mark.strip().lower() != "none"


def read_labels(marks: Sequence[str], declared: Sequence[str]) -> Labels:
    """Unless her labels are declared, they are her marks, less what looks like a slip."""
    names = {_key(mark): mark for mark in reversed(declared or marks) if not is_blank(mark)}
    counts = Counter(_key(mark) for mark in marks if not is_blank(mark))
    keys = list(names) if declared else _without_slips(counts)
    if set(keys) <= set(LABELS) and not {"correct", "incorrect"} <= set(keys) and not declared:
        keys = list(LABELS)
    if not 2 <= len(keys) <= MOST_LABELS:
        wanted = f"from 2 to {MOST_LABELS} different marks"
        raise AzmatError(f"teaching needs {wanted}, and there are {len(keys)}")
    keys.sort(key=lambda key: (isinstance(key, str), key))
    classes, shipped = np.eye(len(keys)), None
    if all(isinstance(key, float) for key in keys) and len(keys) > 2:
        points = np.array(keys, float)
        classes = np.c_[0.7 * classes, (points - points.mean()) / points.std()]
    elif {"correct", "incorrect"} <= set(keys) <= set(LABELS):
        shipped = [keys.index(label if label in keys else "incorrect") for label in LABELS]
    given = np.array([keys.index(key) if key in keys else -1 for key in map(_key, marks)], int)
    return Labels([names.get(key, str(key)) for key in keys], given, classes, shipped)


def read_credits(mark: str, ideas: int) -> np.ndarray:
    """1 or 0 for each idea, from "2 3 7", "2-4, 7" or "none"; all -1 from anything else."""
    credits = np.zeros(ideas, int)
    if mark.strip().lower() in ("none", "0", "0.0"):
        return credits
    for part in re.split(r"[\s,;]+", normalise(mark).strip(",;").removesuffix(".0")):
        found = _RANGE.fullmatch(part)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 1 <= first <= last <= ideas:
            return np.full(ideas, -1)
        credits[first - 1 : last] = 1
    return credits


def _key(mark: str) -> str | float:
    try:
        return parse_number(mark, "," in mark) if is_number(mark) else normalise(mark).casefold()
    except ValueError:
        return mark


def _without_slips(counts: Counter[str | float]) -> list[str | float]:
    """Leave out words among points, points far off the scale, and lone or misspelt words."""
    points = [key for key in counts.elements() if isinstance(key, float)]
    if 2 * len(points) > counts.total():
        return list(set(points) - set(off_scale(points, None)))
    usual = [key for key, count in counts.items() if count > 1 or key in LABELS]
    lone = [key for key in counts if key not in usual]
    is_settled = len(usual) > 1 and counts.total() > 10 * len(lone)
    if is_settled or {"correct", "incorrect"} <= set(usual) <= set(LABELS):
        return usual
    words = list(map(str, usual))
    return usual + [key for key in lone if not get_close_matches(str(key), words, cutoff=0.85)]
