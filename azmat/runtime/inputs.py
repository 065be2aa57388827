"""A caller's arguments, checked. Sentences come in whatever container, and leave as texts."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, Sized
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeAlias, TypeGuard, Union

import numpy as np

from azmat.errors import AzmatError
from azmat.lazy import pd
from azmat.text import TextPair, normalise

Pairs: TypeAlias = Union[Iterable[Sequence[str | None]], "pd.DataFrame"]
Sentences: TypeAlias = Union[Iterable[str | None], "pd.DataFrame"]
_GIVE_PAIRS = 'Give a list such as [("A dog runs", "It rains")], or a table of two columns.'


def is_frame(value: object) -> TypeGuard["pd.DataFrame"]:
    """Without importing pandas, which would slow every start."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def text_pairs(pairs: Pairs) -> Iterator[TextPair]:
    return ((normalise(a), normalise(b)) for a, b in given_pairs(pairs))


def given_pairs(pairs: Pairs) -> Iterator[TextPair]:
    """From any iterable of two texts, or an array or frame of two columns."""
    rows = pairs.itertuples(index=False) if is_frame(pairs) else pairs
    if not np.iterable(rows):
        raise AzmatError(f"{pairs!r:.80} is not a list of pairs. {_GIVE_PAIRS}")
    return (_pair(pair, number) for number, pair in enumerate(rows))


def given_sentences(sentences: Sentences, name: str) -> list[str]:
    """From any iterable of texts, or a frame of one column."""
    if is_frame(sentences) and sentences.shape[1] == 1:
        sentences = sentences.iloc[:, 0]
    unordered = isinstance(sentences, str | bytes | Mapping | Set) or is_frame(sentences)
    if unordered or not np.iterable(sentences):
        wanted = "a list of sentences, or one column of a table"
        raise AzmatError(f"{name} must be {wanted}, not {type(sentences).__name__}")
    return [_text(value, number) for number, value in enumerate(sentences)]


def given_count(value: Any, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise AzmatError(f"{name} must be a whole number, at least 1, not {value!r:.80}")
    return int(value)


def given_path(value: Any, name: str) -> Path:
    if not isinstance(value, str | os.PathLike) or not str(value) or "\0" in str(value):
        raise AzmatError(f"{name} must be a name or a path, not {value!r:.80}")
    return Path(value)


def _pair(pair: Any, number: int) -> TextPair:
    unordered = isinstance(pair, str | bytes | Mapping | Set)
    if unordered or not (np.iterable(pair) and isinstance(pair, Sized)) or len(pair) != 2:
        raise AzmatError(f"item {number} is not a pair of sentences: {pair!r:.80}. {_GIVE_PAIRS}")
    a, b = pair
    return _text(a, number), _text(b, number)


def _text(value: Any, number: int) -> str:
    if isinstance(value, str):
        # A lone surrogate, as from a mis-decoded command line, would crash the parser.
        return value.encode(errors="replace").decode()
    if pd.isna(value) is True:
        return ""
    if isinstance(value, Real):
        return str(value)
    raise AzmatError(f"item {number}: a sentence must be a string, not {type(value).__name__}")
