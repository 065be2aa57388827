"""A table, apart from the page, CSV and LaTeX that show it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from azmat.experiment.report.wording import interval, r3, r4
from azmat.experiment.studies.scores import Estimate

Cell = Estimate | float | str | None


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["number", "text", "prose"] = "number"
    style: Callable[[float], str] = r3
    group: str = ""  # a heading over neighbouring columns

    @property
    def full_name(self) -> str:
        return f"{self.group} {self.name}".strip()


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    totals: int = 0  # how many of the last rows sum up the others
    number: str = ""  # only for the two that keep the paper's numbers
    merged: int = 0  # how many of the first columns are shown once for a run of equal rows

    @property
    def shown_rows(self) -> list[list[Cell]]:
        n = self.merged
        return [
            [*[""] * n, *row[n:]] if at and row[:n] == self.rows[at - 1][:n] else list(row)
            for at, row in enumerate(self.rows)
        ]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each heading and the number of columns under it; empty if there are no headings."""
        runs = groupby(column.group for column in self.columns)
        groups = [(name, len(list(run))) for name, run in runs]
        return groups if any(name for name, _ in groups) else []

    @property
    def notes(self) -> list[str]:
        """Why figures or intervals are missing."""
        notes = (
            f"{'Undefined' if cell.value is None else 'No interval'}: {cell.why}."
            for row in self.rows
            for cell in row
            if isinstance(cell, Estimate) and cell.why
        )
        return list(dict.fromkeys(notes))


def show(cell: Cell, column: Column) -> tuple[str, str]:
    """A cell's text, and its interval if it has one."""
    if cell is None or isinstance(cell, str):
        return cell or "", ""
    if not isinstance(cell, Estimate):
        return column.style(cell), ""
    if cell.value is None:
        return "undefined", ""
    # Four digits serve to compare with published figures; no interval is that exact.
    return column.style(cell.value), interval(cell, r3 if column.style is r4 else column.style)
