"""The one reader of users' files of sentence pairs. It drops no row without saying so."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from azmat.errors import AzmatError
from azmat.tables.columns import Columns, distinct_names, find_column, named_sentences
from azmat.tables.contents import column_of
from azmat.tables.decoding import display_name
from azmat.tables.domains import one_spelling
from azmat.tables.formats import open_tables
from azmat.tables.formulas import unprotect
from azmat.tables.joined import parts_of
from azmat.tables.layout import Layout, find_layout
from azmat.tables.numbers import (
    is_number,
    is_yes_or_no,
    parse_number,
    parse_numbers,
    parse_yes_or_no,
    shows_decimal_comma,
)
from azmat.tables.partner import domain_in_name
from azmat.tables.problems import SKIP_FLAG, Problems, quoted, tell
from azmat.tables.records import Record, Table, Typed, usual_width
from azmat.text import normalise, pair_problem

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

_FIELDS = ("line", "a", "b", "gold", "domain")
# Quora's 404,290 pairs have two empty questions. So few need no flag.
_RARE = 1 / 10_000
# A wide header over short rows, or a new JSON key on each line, makes many cells of few bytes.
_MAX_EMPTY_CELLS, _SPARSEST = 10_000_000, 50
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!|SPILL!|ERROR!)")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]  # as typed, one for each name in the header
    a: str  # normalised
    b: str
    gold: float  # NaN if unrated
    domain: str  # "" if the file names none
    problem: str  # why the row cannot be used; "" if it can
    ratings: tuple[float, ...] = ()  # each rater's, if the file has several


class PairFile:
    """Iterate once for the rows. ``header`` has the user's names, or made-up ones."""

    def __init__(self, path: Path | str, table: Table, layout: Layout, need_gold: bool) -> None:
        self.path, self.name = path, table.name
        self.header, self.layout = layout.header, layout
        self._table, self._need_gold = table, need_gold
        self._domain = domain_in_name(Path(path))
        self._protected = bool(table.delimiter) and "azmat_score" in self.header
        body = table.head[layout.skip :]
        self._usual_width = usual_width(body)
        # The columns whose mean is the rating, and how to read each column of ratings.
        self._averaged = layout.raters if layout.rating in layout.raters else (layout.rating,)
        self._readers = {
            column: _rating_reader(column_of(body, column), table.delimiter)
            for column in (layout.rating, *layout.raters)
            if column is not None
        }

    def __iter__(self) -> Iterator[Row]:
        cells = empty = 0
        for record in islice(self._table.records, self.layout.skip, None):
            row = self._row(record)
            cells, empty = cells + len(row.cells), empty + row.cells.count("")
            if empty > max(_MAX_EMPTY_CELLS, _SPARSEST * (cells - empty)):
                raise AzmatError(
                    f"{self.name}, line {row.line}: its {len(self.header):,} columns are nearly "
                    f"all empty, and the limit is {_MAX_EMPTY_CELLS:,} such cells. Remove some."
                )
            yield row

    def given(self, row: Row) -> list[str]:
        """The row's sentences as they were typed."""
        return [str(text) for text in self._sentences(row.cells)[0]]

    def _sentences(self, cells: list[str]) -> tuple[list[str], str]:
        """Two texts, and a problem if one cell should hold both and does not."""
        first, second = (self._unprotected(cells[at]) for at in self.layout.texts)
        if self.layout.first != self.layout.second:
            return [first, second], ""
        if len(parts := parts_of(first)) == 2:
            return parts, ""
        column = quoted(self.header[self.layout.first])
        return [first, ""], f"the cell in column {column} does not split into two sentences"

    def _unprotected(self, cell: str) -> str:
        return unprotect(cell) if self._protected else cell

    def _row(self, record: Record) -> Row:
        layout = self.layout
        cells, problem = self._fit(record)
        texts, unsplit = self._sentences(cells)
        a, b = map(normalise, texts)
        problem = problem or unsplit
        ratings, domain = dict.fromkeys(self._readers, math.nan), self._domain
        if not problem:
            problems = [pair_problem(a, b), *map(not_a_sentence, texts)]
            for column, read in self._readers.items():
                try:
                    ratings[column] = read(cells[column])
                except ValueError as error:
                    if self._need_gold:
                        problems.append(f"the rating {quoted(cells[column])} {error}")
            problem = "; ".join(filter(None, problems))
        if layout.domain is not None:
            domain = normalise(cells[layout.domain])
        present = [it for at, it in ratings.items() if at in self._averaged and not math.isnan(it)]
        gold = sum(present) / len(present) if present else math.nan
        return Row(
            record.line,
            cells,
            a,
            b,
            gold,
            domain,
            problem,
            tuple(ratings[it] for it in layout.raters),
        )

    def _fit(self, record: Record) -> tuple[list[str], str]:
        """Exactly one cell for each column, and a problem if the cells may have shifted."""
        cells, width, problem = record.cells, len(self.header), record.problem
        miscounted = f"has {len(cells)} cells, not {width}"
        if len(cells) > width:
            if not any(map(str.strip, cells[width:])) and (
                len(cells) == self._usual_width or self._table.delimiter == "\t"
            ):
                return cells[:width], problem
            # The surplus stays in the last cell, so that nothing typed is lost.
            last = (self._table.delimiter or ",").join(cells[width - 1 :])
            hint = "a cell that holds the separator needs quotes"
            return [*cells[: width - 1], last], problem or f"{miscounted}; {hint}"
        if len(cells) < width:
            cells = cells + [""] * (width - len(cells))
            if is_number(cells[self.layout.first]) or is_number(cells[self.layout.second]):
                problem = problem or miscounted
        elif self.layout.has_header and cells == self.header:
            problem = "repeats the header"
        return cells, problem


def _rating_reader(cells: list[str], delimiter: str) -> Callable[[str], float]:
    """For a column that begins with these cells."""
    if is_yes_or_no(cells):
        return parse_yes_or_no
    comma = shows_decimal_comma(cells) or (delimiter == ";" and not any("." in it for it in cells))
    return partial(parse_number, decimal_comma=comma)


def not_a_sentence(cell: str) -> str:
    if isinstance(cell, Typed) and isinstance(cell.value, list | dict):
        return "a sentence must be text, not a JSON list or object"
    return f"{cell} is a spreadsheet's error" if _SPREADSHEET_ERROR.fullmatch(cell) else ""


@contextmanager
def open_pairs(
    path: Path | str, columns: Columns | None = None, need_gold: bool = False
) -> Iterator[PairFile]:
    """Open a file, or standard input for "-". With ``need_gold``, a bad rating is a problem."""
    with ExitStack() as stack:
        columns = columns or Columns()
        tables = open_tables(path, columns, stack)
        table = _choose_sheet(display_name(path), tables, columns)
        yield PairFile(path, table, find_layout(table, columns, need_gold), need_gold)


def _choose_sheet(name: str, tables: dict[str, Table], columns: Columns) -> Table:
    if not tables:
        raise AzmatError(f"{name}: has no visible sheet")
    usable = {}
    for title, table in tables.items():
        try:
            usable[title] = find_layout(table, columns, need_gold=False)
        except AzmatError:
            continue  # notes, say; if no sheet has pairs, the fullest one's error is shown
    if not usable:
        return max(tables.values(), key=lambda table: len(table.head))
    named = [t for t, it in usable.items() if it.has_header and named_sentences(it.header)]
    if len(titles := named or list(usable)) > 1:
        raise AzmatError(
            f"{name}: several sheets hold pairs ({', '.join(map(repr, titles))}). "
            "Keep one, or choose with --sheet."
        )
    return tables[titles[0]]


def read_rated(
    path: Path | str,
    columns: Columns | None = None,
    keep_unrated: bool = False,
    skip_with: str = SKIP_FLAG,
) -> "pd.DataFrame":
    """Columns line, a, b, gold and domain, then the file's own as text. Bad rows raise together.

    Rows with a blank rating are left out unless ``keep_unrated``; ``attrs["unrated"]`` counts
    them. An own column whose name is taken gains its position: use :func:`number_column`.
    ``keep_unrated`` also keeps, with a and b empty, the rows that ``azmat score`` left unscored.
    If the file has several raters, ``attrs["raters"]`` has each one's ratings, by name.
    ``attrs["skipped"]`` counts bad rows that were left out; the error names ``skip_with`` for that.
    """
    import pandas as pd

    problems, rows, ratings, unrated, only_empty = Problems(), [], [], 0, True
    skip = bool(columns and columns.skip_bad_rows)
    with open_pairs(path, columns, need_gold=True) as source:
        tell(source.layout.guess)
        for row in source:
            if keep_unrated and _already_noted(row, source.header):
                row = replace(row, a="", b="", problem="")
            if row.problem:
                problems.add(source.name, row.line, row.problem)
                only_empty &= all(
                    it.endswith("sentence is empty") for it in row.problem.split("; ")
                )
                continue
            unrated += math.isnan(row.gold)
            if keep_unrated or not math.isnan(row.gold):
                rows.append((row.line, row.a, row.b, row.gold, row.domain, *map(str, row.cells)))
                ratings.append(row.ratings)
    problems.settle(skip or (only_empty and problems.rows <= _RARE * len(rows)), skip_with)
    if len(rows) == (unrated if keep_unrated else 0):
        raise AzmatError(f"{source.name}: has no rated pairs")
    frame = pd.DataFrame(rows, columns=[*_FIELDS, *distinct_names(source.header, _FIELDS)])
    frame.attrs = {"file": source.name, "header": source.header, "unrated": unrated}
    frame.attrs |= {"skipped": problems.rows, "skips": skip}
    frame["domain"] = one_spelling(frame["domain"].tolist(), source.name)
    if raters := source.layout.raters:
        names = distinct_names(source.header)
        frame.attrs["raters"] = {names[at]: its for at, *its in zip(raters, *ratings, strict=True)}
    return frame


def _already_noted(row: Row, header: list[str]) -> bool:
    """Whether ``azmat score`` has told the user of this very problem."""
    return bool(row.problem) and ("azmat_note", row.problem) in zip(header, row.cells, strict=True)


def number_column(rated: "pd.DataFrame", column: str) -> "np.ndarray":
    """One of :func:`read_rated`'s own columns, by name or position, as numbers; NaN if blank."""
    import numpy as np

    name, cells = own_column(rated, column)
    problems = Problems()
    numbers = parse_numbers(cells, rated["line"], rated.attrs["file"], name, problems)
    problems.settle(rated.attrs["skips"])
    return np.array(numbers)


def own_column(rated: "pd.DataFrame", column: str) -> tuple[str, list[str]]:
    """The name and the cells of one of :func:`read_rated`'s own columns, by name or position."""
    index = find_column(rated.attrs["header"], column, rated.attrs["file"])
    return rated.attrs["header"][index], rated.iloc[:, len(_FIELDS) + index].tolist()
