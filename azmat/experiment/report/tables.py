"""A table, and how it is written on a page, as CSV and as LaTeX."""

import csv
import io
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import jinja2

from azmat.experiment.report.wording import Style, interval, r3, r4
from azmat.experiment.studies.scores import Estimate
from azmat.markup import printable
from azmat.tables.cells import protect

Cell = Estimate | float | str | None

TEMPLATES = Path(__file__).parent / "templates"
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # after \\ these would be options
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': "''",
        "−": "$-$",
        "×": r"$\times$",
        "ρ": r"$\rho$",
        "–": "--",
        "\u00a0": "~",
    }
)
_LATEX = jinja2.Environment(
    *("<%", "%>", "<<", ">>", "<#", "#>"),  # Jinja's own delimiters are full of braces
    loader=jinja2.FileSystemLoader(TEMPLATES),
    trim_blocks=True,
    keep_trailing_newline=True,
    finalize=lambda value: printable(str(value)).translate(_ESCAPES),
)


class Column:
    """``group`` is a heading over neighbouring columns. Sentences are ``prose``, and may wrap."""

    def __init__(
        self,
        name: str,
        cells: Iterable[Cell],
        style: Style = r3,
        group: str = "",
        prose: bool = False,
    ) -> None:
        self.name, self.cells, self.style, self.group = name, list(cells), style, group
        self.full_name = f"{group} {name}".strip()
        is_text = any(isinstance(cell, str) for cell in self.cells)
        self.kind = "prose" if prose else "text" if is_text else "number"

    def show(self, cell: Cell) -> tuple[str, str]:
        """A cell's text, and its interval if it has one."""
        if cell is None or isinstance(cell, str):
            return cell or "", ""
        if not isinstance(cell, Estimate):
            return self.style(cell), ""
        if cell.value is None:
            return "undefined", ""
        # Four digits serve to compare with published figures; no interval is that exact.
        return self.style(cell.value), interval(cell, r3 if self.style is r4 else self.style)


class Table:
    """The last ``totals`` rows sum up. The first ``merged`` columns do not repeat themselves."""

    def __init__(self, *columns: Column, totals: int = 0, merged: int = 0) -> None:
        self.columns, self.totals, self.merged = columns, totals, merged
        self.rows = list(zip(*(column.cells for column in columns), strict=True))

    @property
    def shown_rows(self) -> list[list[tuple[str, str]]]:
        shown = []
        for _, run in groupby(self.rows, lambda row: row[: self.merged]):
            for place, row in enumerate(run):
                cells = (None,) * self.merged + row[self.merged :] if place else row
                shown.append(list(map(Column.show, self.columns, cells)))
        return shown

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each heading and the number of columns under it; empty if there are no headings."""
        headings = [column.group for column in self.columns]
        return [(name, len(list(run))) for name, run in groupby(headings) if any(headings)]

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

    def to_csv(self) -> str:
        """Numbers stay numbers: an interval's ends, and why a figure is undefined, get columns."""
        columns: list[list[object]] = []
        for column in self.columns:
            name, cells = column.full_name, column.cells
            columns.append([name, *(getattr(cell, "value", cell) for cell in cells)])
            if any(isinstance(cell, Estimate) for cell in cells):
                for end in ("low", "high"):
                    columns.append([f"{name} {end}", *(getattr(cell, end, None) for cell in cells)])
            if any(notes := [getattr(cell, "why", "") for cell in cells]):
                columns.append([f"{name} note", *notes])
        return rows_to_csv(zip(*columns, strict=True))

    def to_latex(self, name: str, caption: str) -> str:
        """A float that needs booktabs and graphicx, and T1 for such characters as „ and þ."""
        return _LATEX.get_template("table.tex").render(table=self, name=name, caption=caption)


def rows_to_csv(rows: Iterable[Iterable[object]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(map(_csv_cell, row) for row in rows)
    return stream.getvalue()


def _csv_cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.6g}"
    return protect(printable(value)) if isinstance(value, str) else value
