"""S: n-gram overlap."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np

from azmat.trees.sentence import Sentence

ORDERS = (1, 2, 3)
NAMES = tuple(
    f"{form}_{n}gram_{measure}"
    for form in ("word", "stem")
    for n in ORDERS
    for measure in ("precision", "recall", "f")
)


def surface_features(pairs: Sequence[tuple[Sentence, Sentence]]) -> np.ndarray:
    """One row per pair and one column for each of NAMES."""
    stem = _stemmer()
    rows = []
    for pair in pairs:
        a, b = ([w.lower() for w in side.words if any(map(str.isalnum, w))] for side in pair)
        forms = (a, b), ([*map(stem, a)], [*map(stem, b)])
        rows.append([overlap(*form, n) for form in forms for n in ORDERS])
    return np.array(rows, dtype=np.float32).reshape(len(pairs), len(NAMES))


def overlap(a: Sequence[str], b: Sequence[str], n: int) -> tuple[float, float, float]:
    """Precision (the share of a's n-grams found in b), recall and F. Each n-gram matches once."""
    first, second = (Counter(zip(*(w[i:] for i in range(n)), strict=False)) for w in (a, b))
    shared = (first & second).total()
    if not shared:
        return 0.0, 0.0, 0.0
    in_a, in_b = first.total(), second.total()
    return shared / in_a, shared / in_b, 2 * shared / (in_a + in_b)


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.lancaster import LancasterStemmer

    return lru_cache(maxsize=100_000)(LancasterStemmer().stem)
