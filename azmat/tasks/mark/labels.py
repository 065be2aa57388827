"""The marks that a user typed: her own labels, points, or ideas' numbers."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from azmat.errors import AzmatError
from azmat.tables.cells import is_missing, is_number, off_scale, parse_number
from azmat.tasks.mark.answers import LABELS
from azmat.text import normalise

MOST_LABELS = 101
_RANGE = re.compile(r"(\d{1,6})(?:[-–](\d{1,6}))?")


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
        raise AzmatError(
            f"teaching needs from 2 to {MOST_LABELS} different marks, and there are {len(keys)}"
        )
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
