"""Numbers and names as the report writes them, and a table on a page, as CSV and as LaTeX."""

import csv
import io
import textwrap
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path

import jinja2

from azmat.errors import printable
from azmat.files import package_data
from azmat.stats.bootstrap import Estimate
from azmat.tables.columns import protect

Style = Callable[[float], str]

Cell = Estimate | float | str | None

TEMPLATES = Path(__file__).parent / "templates"
_NAMES = package_data(__file__, "templates/names.toml")
_ESCAPES = str.maketrans(_NAMES["latex"])
_LATEX = jinja2.Environment(
    *("<%", "%>", "<<", ">>", "<#", "#>"),  # Jinja's own delimiters are full of braces
    loader=jinja2.FileSystemLoader(TEMPLATES),
    trim_blocks=True,
    keep_trailing_newline=True,
    finalize=lambda value: printable(str(value)).translate(_ESCAPES),
)


def trim(text: str) -> str:
    return text.replace("0.", ".", 1).replace("-", "−")


def r3(value: float) -> str:
    """A correlation, without the leading zero, as the field writes it."""
    return trim(f"{value:z.3f}")


def r2(value: float) -> str:
    return trim(f"{value:z.2f}")


def r4(value: float) -> str:
    return trim(f"{value:z.4f}")


def change(value: float) -> str:
    """A difference of correlations. A small one gets a further digit, so that its sign shows."""
    return trim(f"{value:+.4f}" if 0 < abs(value) < 0.0005 else f"{value:+z.3f}")


def score(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


def whole(value: float) -> str:
    return f"{value:,.0f}"


def interval(estimate: Estimate, style: Style = r3) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    return f"[{style(estimate.low)},\u00a0{style(estimate.high)}]"


def stated(estimate: Estimate, style: Style = r3) -> str:
    """For example ".801 [.785, .816]"."""
    if estimate.value is None:
        return f"undefined ({estimate.why})"
    return f"{style(estimate.value)} {interval(estimate, style) or f'({estimate.why})'}"


def listed(items: Iterable[str]) -> str:
    *rest, last = list(items) or [""]
    return f"{', '.join(rest)} and {last}" if rest else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def ordinal(number: int) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10) if number % 100 // 10 != 1 else None
    return f"{number}{ending or 'th'}"


def label(text: str, width: int, lines: int = 2) -> str:
    """A name from the data, wrapped and cut to fit a figure."""
    shown = printable(text)
    return textwrap.fill(shown, width, max_lines=lines, placeholder="…", break_on_hyphens=False)


def composer(name: str) -> str:
    # No plug-in's name has a hyphen.
    return _NAMES["composers"].get(name, name if "-" in name else f"{name} (plug-in)")


class Column:
    """``group`` is a heading over neighbouring columns. Sentences are ``prose``, and may wrap."""

    def __init__(
        self, name: str, cells: Iterable, style: Style = r3, group: str = "", prose: bool = False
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
        found = (r for row in self.rows for r in row if isinstance(r, Estimate) and r.why)
        notes = (f"{'Undefined' if r.value is None else 'No interval'}: {r.why}." for r in found)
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
