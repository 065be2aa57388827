"""Both sentences in one cell, as SemRel and Hugging Face's Quora have them."""

import re
from collections.abc import Sequence

from azmat.tables.records import Record, Typed

# In order of preference. SemRel's files use the first three.
_SEPARATORS = [re.compile(it) for it in (r"[\r\n]", r"\t", r"\\n", r"\|\|\||\[SEP\]")]


def parts_of(cell: str) -> list[str]:
    """The texts in a cell: two, if it holds a pair."""
    value = cell.value if isinstance(cell, Typed) else cell
    if isinstance(value, dict):
        value = value.get("text")
    if isinstance(value, list) and all(isinstance(it, str) for it in value):
        return value
    for separator in _SEPARATORS:
        if len(parts := [it for it in separator.split(cell) if it.strip()]) > 1:
            return parts
    return [cell]


def holds_pairs(records: Sequence[Record], index: int) -> bool:
    """Answers may run to two lines as well, but not nearly all of them."""
    cells = [it.cells[index] for it in records if index < len(it.cells) and it.cells[index].strip()]
    return bool(cells) and sum(len(parts_of(cell)) == 2 for cell in cells) >= 0.75 * len(cells)
