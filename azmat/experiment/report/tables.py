"""A table, and how it is written on a page, as CSV and as LaTeX."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from azmat.experiment.report.wording import interval, r3, r4
from azmat.experiment.studies.scores import Estimate
from azmat.markup import printable
from azmat.tables.cells import protect

Cell = Estimate | float | str | None

_LONGEST_UNWRAPPED = 40
_LATEX = str.maketrans(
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


class Column:
    """``group`` is a heading over neighbouring columns. Sentences are ``prose``, and may wrap."""

    def __init__(
        self,
        name: str,
        cells: Iterable[Cell],
        style: Callable[[float], str] = r3,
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


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    totals: int = 0  # how many of the last rows sum up the others
    merged: int = 0  # how many of the first columns are shown once for a run of equal rows

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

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
        wraps = [
            column.kind == "prose"
            and any(len(str(cell)) > _LONGEST_UNWRAPPED for cell in column.cells)
            for column in self.columns
        ]
        paragraph = f"p{{{0.55 / max(sum(wraps), 1):.2f}\\linewidth}}"
        formats = (
            paragraph if wrap else "r" if column.kind == "number" else "l"
            for column, wrap in zip(self.columns, wraps, strict=True)
        )
        spans = [rf"\multicolumn{{{n}}}{{c}}{{{_latex(group)}}}" for group, n in self.groups]
        headings = spans, [_latex(column.name) for column in self.columns]
        lines = [
            r"% Needs \usepackage[T1]{fontenc}\usepackage{booktabs,graphicx}",
            "% and XeLaTeX for scripts other than Latin.",
            r"\begin{table}\centering\footnotesize\setlength{\tabcolsep}{3pt}",
            rf"\caption{{{_latex(caption)}}}",
            rf"\label{{tab:{name}}}\smallskip",
            # Shrinks only a table that is wider than the line.
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join(formats)}}}",
            r"\toprule",
            *(" & ".join(row) + r" \\" for row in headings if row),
            r"\midrule",
            *(" & ".join(map(_latex_cell, row)) + r" \\" for row in self.shown_rows),
            r"\bottomrule",
            r"\end{tabular}}",
            *(rf"\par {_latex(note)}" for note in self.notes),
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


def rows_to_csv(rows: Iterable[Iterable[object]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(map(_csv_cell, row) for row in rows)
    return stream.getvalue()


def _csv_cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.6g}"
    return protect(printable(value)) if isinstance(value, str) else value


def _latex_cell(cell: tuple[str, str]) -> str:
    text, limits = map(_latex, cell)
    stacked = (
        rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{text}\\[-3pt]\tiny {limits}\\[2pt]\end{{tabular}}"
    )
    return stacked if limits else text


def _latex(text: str) -> str:
    return printable(text).translate(_LATEX)
