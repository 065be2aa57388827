"""What every file format is read into, before any column has a meaning."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple, Self

# A file's shape is worked out from this many rows; the rest are only streamed.
HEAD_ROWS = 200


class Typed(str):
    """A cell's text that remembers its value, so that a number read from JSON or xlsx stays one."""

    value: object

    @classmethod
    def of(cls, text: str, value: object) -> Self:
        cell = cls(text)
        cell.value = value
        return cell


class Record(NamedTuple):
    line: int
    cells: list[str]
    problem: str = ""

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


@dataclass
class Table:
    name: str  # for messages
    records: Iterable[Record]  # blank ones left out
    delimiter: str = ""
    # Known to the format, and so not among the records: JSON keys, or a fixed layout's names.
    header: list[str] | None = None
    has_cells: bool = True  # False for a text file of one sentence a line

    def __post_init__(self) -> None:
        rest = iter(self.records)
        self.head = list(islice(rest, HEAD_ROWS))
        self.records = chain(self.head, rest)
