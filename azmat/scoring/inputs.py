"""A caller's pairs, in whatever container, as texts: normalised, or as they were given."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, TypeAlias

import pandas as pd

from azmat.errors import AzmatError
from azmat.text import TextPair, normalise

Pairs: TypeAlias = Iterable[Sequence[str | None]] | pd.DataFrame


def text_pairs(pairs: Pairs) -> Iterator[TextPair]:
    return ((normalise(a), normalise(b)) for a, b in given_pairs(pairs))


def given_pairs(pairs: Pairs) -> Iterator[TextPair]:
    """From any iterable of two texts, or an array or frame of two columns."""
    rows = pairs.itertuples(index=False) if isinstance(pairs, pd.DataFrame) else pairs
    for number, pair in enumerate(rows):
        unordered = isinstance(pair, str | bytes | Mapping | Set)
        if unordered or not hasattr(pair, "__len__") or len(pair) != 2:
            raise AzmatError(
                f"item {number} is not a pair of sentences: {pair!r:.80}. "
                'Give a list such as [("A dog runs", "It rains")], or a table of two columns.'
            )
        a, b = pair
        yield _text(a, number), _text(b, number)


def _text(value: Any, number: int) -> str:
    if isinstance(value, str):
        # A lone surrogate, as from a mis-decoded command line, would crash the parser.
        return value.encode(errors="replace").decode()
    if pd.isna(value) is True:
        return ""
    if isinstance(value, int | float):
        return str(value)
    raise AzmatError(f"item {number}: a sentence must be a string, not {type(value).__name__}")
