"""A matrix as one HTML page, with similar sentences side by side. It needs no network."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import pdist, squareform

from azmat.errors import printable
from azmat.markup import inline_script, render

ASSETS = ("templates",)
_TEMPLATES = Path(__file__).parent / "templates"
MAX_SIDE = 2000
# Turning each branch of the clustering to suit its neighbours takes cubic time.
MOST_TURNED = 800
# A score is stored in two bytes, of which the highest value means that there is none.
_NONE = 0xFFFF


class Entry(NamedTuple):
    label: str  # the user's id, or the row's number
    text: str
    note: str


def heat_map(
    title: str, model: str, scores: np.ndarray, rows: Sequence[Entry], columns: Sequence[Entry]
) -> str:
    known = np.isfinite(scores)
    low, high = (float(f(scores[known])) if known.any() else 0.0 for f in (np.min, np.max))
    shares = np.where(known, (scores - low) / ((high - low) or 1), 0)
    levels = np.where(known, np.rint(shares * (_NONE - 1)), _NONE).astype("<u2")
    is_square = rows == columns
    data = {
        "low": low,
        "high": high,
        "levels": base64.b64encode(levels.tobytes()).decode(),
        "entries": [[list(map(_shown, entry)) for entry in side] for side in (rows, columns)],
        "orders": similarity_order(shares, is_square),
    }
    return render(
        _TEMPLATES / "heat_map.html",
        title=title,
        model=model,
        data=data,
        is_square=is_square,
        **inline_script(_TEMPLATES / "heat_map.js"),
    )


def similarity_order(scores: np.ndarray, is_square: bool) -> tuple[list[int], list[int]]:
    """The rows by average linkage. Another list's columns each follow their best row."""
    rows = np.arange(len(scores))
    if len(rows) > 2:
        distances = (
            squareform(scores.max() - (scores + scores.T) / 2, checks=False)
            if is_square
            else pdist(scores)
        )
        rows = leaves_list(linkage(distances, "average", optimal_ordering=len(rows) <= MOST_TURNED))
    columns = rows if is_square else np.lexsort((-scores.max(0), scores[rows].argmax(0)))
    return rows.tolist(), columns.tolist()


def _shown(text: str) -> str:
    return printable(" ".join(text.split()))
