"""What every file format is read into, before any column has a meaning, and its bad rows."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from statistics import mode
from typing import Any, NamedTuple, Self

from azmat.errors import AzmatError, tell
from azmat.limits import MAX_COLUMNS, MB, check_unpacked

# A file's shape is worked out from this many rows; the rest are only streamed.
HEAD_ROWS = 200

SKIP_FLAG = "--skip-bad-rows"
_CAUSES_SHOWN = 50
_RUNS_SHOWN = 200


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


class Problems:
    def __init__(self, file: object = "", causes: Iterable[tuple[int, str]] = ()) -> None:
        self._lines: dict[tuple[str, str], list[int]] = {}
        for line, cause in causes:
            self.add(file, line, cause)

    def add(self, file: object, line: int, cause: str) -> None:
        """A row that has no cause is no problem."""
        if cause:
            self._lines.setdefault((str(file), cause), []).append(line)

    @property
    def rows(self) -> int:
        return len({(file, line) for (file, _), lines in self._lines.items() for line in lines})

    def check(self, advice: str = "") -> None:
        """Raise if there are any: one line per cause, with the rows that share it."""
        if self._lines:
            heading = [f"{self.rows} rows cannot be used:"] if self.rows > 1 else []
            raise AzmatError("\n  ".join([*heading, *self._causes(), *filter(None, [advice])]))

    def settle(self, skip: bool, way: str = SKIP_FLAG) -> None:
        """Say which rows are skipped, or else raise, naming the ``way`` to skip them."""
        if not skip:
            self.check(f"To leave out and count such rows, use {way}.")
        elif self._lines:
            tell(f"skipped {self.rows:,} bad row{'s' * (self.rows > 1)}:", *self._causes())

    def _causes(self) -> list[str]:
        found, rest = list(self._lines.items()), dict[str, set[int]]()
        message = [f"{file}, {_name(at)}: {cause}" for (file, cause), at in found[:_CAUSES_SHOWN]]
        for (file, _), lines in found[_CAUSES_SHOWN:]:
            rest.setdefault(file, set()).update(lines)
        return message + [f"{file}: also {_name(sorted(lines))}" for file, lines in rest.items()]


@contextmanager
def damaged(name: str, kind: str, errors: tuple[type[Exception], ...]) -> Iterator[None]:
    """Take a library's errors for damage to the file."""
    try:
        yield
    except AzmatError:
        raise
    except errors as error:
        raise AzmatError(f"{name}: damaged {kind} file ({error})") from None


def rows_have(count: int) -> str:
    return "1 row has" if count == 1 else f"{count:,} rows have"


def _name(lines: list[int]) -> str:
    """For example "lines 2, 5-9"."""
    runs: list[list[int]] = []
    for line in lines:
        if runs and line == runs[-1][1] + 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    listed = ", ".join(f"{a}-{b}" if b > a else str(a) for a, b in runs[:_RUNS_SHOWN])
    more = sum(b - a + 1 for a, b in runs[_RUNS_SHOWN:])
    return f"line{'s' * (len(lines) > 1)} {listed}" + (f" and {more} more" if more else "")
