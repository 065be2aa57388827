"""What every file format is read into, before any column has a meaning."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from statistics import mode
from typing import Any, NamedTuple, Self

from azmat.errors import AzmatError
from azmat.limits import MAX_COLUMNS, MB, check_unpacked

# A file's shape is worked out from this many rows; the rest are only streamed.
HEAD_ROWS = 200


class Typed(str):
    """A cell's text that remembers its value, so that a number read from JSON or xlsx stays one."""

    value: object
    scalar: Any = None  # if it is from Parquet: the value with its exact type

    @classmethod
    def of(cls, text: str, value: object) -> Self:
        cell = cls(text)
        cell.value = value
        return cell


Cell = str | float | None


def value_of(cell: Cell) -> Any:
    """What a format that has types should hold."""
    if isinstance(cell, str):
        return cell.value if isinstance(cell, Typed) else cell
    if cell is None or isinstance(cell, int):
        return cell
    return float(cell) if math.isfinite(cell) else None


class Record(NamedTuple):
    line: int
    cells: list[str]
    problem: str = ""

    @property
    def filled(self) -> int:
        return sum(map(bool, map(str.strip, self.cells)))


@dataclass
class Table:
    name: str  # for messages
    records: Iterable[Record]  # blank ones left out
    delimiter: str = ""
    # Known to the format, and so not among the records: JSON keys, or a fixed layout's names.
    header: list[str] | None = None
    has_cells: bool = True  # False for a text file of one sentence a line

    def __post_init__(self) -> None:
        check_width(self.name, len(self.header or ()))
        rest = map(self._checked, self.records)
        self.head = list(islice(rest, HEAD_ROWS))
        self.records = chain(self.head, rest)

    def _checked(self, record: Record) -> Record:
        if len(record.cells) > MAX_COLUMNS:
            check_width(f"{self.name}, line {record.line}", len(record.cells))
        return record


Fitness = Callable[[Table], int]  # how likely a sheet is to be the one meant; 0 if it cannot be


def check_width(place: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise AzmatError(f"{place}: has over {MAX_COLUMNS:,} columns, which is the limit")


def in_proportion(name: str, records: Iterable[Record], packed: int) -> Iterator[Record]:
    """For a format that stores a text once, however many cells repeat it."""
    characters = 0
    for record in records:
        characters += sum(map(len, record.cells))
        check_unpacked(name, characters, packed, allowed=500 * MB)
        yield record


def usual_width(records: Sequence[Record]) -> int:
    """The commonest number of cells, among the rows that have several."""
    return mode([len(record.cells) for record in records if len(record.cells) > 1] or [1])
