"""A table as CSV and as LaTeX."""

import csv
import io
from collections.abc import Iterable

from azmat.experiment.report.tables import Cell, Column, Table, show
from azmat.experiment.studies.scores import Estimate
from azmat.markup import printable
from azmat.tables.cells import protect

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


def to_csv(table: Table) -> str:
    """Numbers stay numbers: an interval's ends, and why a figure is undefined, get columns."""
    columns: list[list[object]] = []
    for place, column in enumerate(table.columns):
        cells = [row[place] for row in table.rows]
        estimates = [cell if isinstance(cell, Estimate) else Estimate(None) for cell in cells]
        columns.append([column.full_name, *(getattr(cell, "value", cell) for cell in cells)])
        if any(isinstance(cell, Estimate) for cell in cells):
            columns.append([f"{column.full_name} low", *(it.low for it in estimates)])
            columns.append([f"{column.full_name} high", *(it.high for it in estimates)])
        if any(it.why for it in estimates):
            columns.append([f"{column.full_name} note", *(it.why for it in estimates)])
    return rows_to_csv(zip(*columns, strict=True))


def rows_to_csv(rows: Iterable[Iterable[object]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(map(_csv_cell, row) for row in rows)
    return stream.getvalue()


def _csv_cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.6g}"
    return protect(printable(value)) if isinstance(value, str) else value


def to_latex(table: Table) -> str:
    """A float that needs booktabs and graphicx, and T1 for such characters as „ and þ."""
    wraps = [
        column.kind == "prose" and any(len(str(row[at])) > _LONGEST_UNWRAPPED for row in table.rows)
        for at, column in enumerate(table.columns)
    ]
    paragraph = f"p{{{0.55 / max(sum(wraps), 1):.2f}\\linewidth}}"
    formats = (
        paragraph if wrap else "r" if column.kind == "number" else "l"
        for column, wrap in zip(table.columns, wraps, strict=True)
    )
    lines = [
        r"% Needs \usepackage[T1]{fontenc}\usepackage{booktabs,graphicx}",
        "% and XeLaTeX for scripts other than Latin.",
        r"\begin{table}\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{_latex(table.title)} {_latex(table.caption)}}}",
        rf"\label{{tab:{table.name}}}\smallskip",
        # Shrinks only a table that is wider than the line.
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(formats)}}}",
        r"\toprule",
    ]
    if table.groups:
        spans = (rf"\multicolumn{{{n}}}{{c}}{{{_latex(name)}}}" for name, n in table.groups)
        lines.append(" & ".join(spans) + r" \\")
    lines += [" & ".join(_latex(column.name) for column in table.columns) + r" \\", r"\midrule"]
    for row in table.shown_rows:
        lines.append(" & ".join(map(_latex_cell, row, table.columns)) + r" \\")
    lines += [r"\bottomrule", r"\end{tabular}}"]
    lines += [rf"\par {_latex(note)}" for note in table.notes]
    return "\n".join([*lines, r"\end{table}", ""])


def _latex_cell(cell: Cell, column: Column) -> str:
    text, interval = map(_latex, show(cell, column))
    if not interval:
        return text
    return (
        rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{text}\\[-3pt]\tiny {interval}\\[2pt]\end{{tabular}}"
    )


def _latex(text: str) -> str:
    return printable(text).translate(_LATEX)
