"""The one reader of users' files of sentence pairs. It drops no row without saying so."""

import math
import re
import shutil
from codecs import BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from tempfile import SpooledTemporaryFile

import numpy as np

from azmat.errors import AzmatError, quoted, tell
from azmat.lazy import pd
from azmat.stats.correlation import spearman
from azmat.tables import columns as cols
from azmat.tables import records
from azmat.tables.columns import Column, Columns, distinct_names, off_scale, parts_of, unprotect
from azmat.tables.decoding import decode_lines, display_name, open_bytes, text_suffix
from azmat.tables.delimited import domain_in_name, text_table
from azmat.tables.json_rows import is_array, is_json, json_table
from azmat.tables.layout import Layout, find_layout
from azmat.tables.records import HEAD_ROWS, SKIP_FLAG, Fitness, Problems, Record, Table, value_of
from azmat.text import normalise, pair_problem

_FIELDS = ("line", "a", "b", "gold", "domain")
# Quora's 404,290 pairs have two empty questions. So few need no flag.
_RARE, _EMPTY = 1 / 10_000, re.compile(r"(the \w+ sentence is empty(; )?)*")
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"ARROW1\0": "an Arrow file",
    b"%PDF-": "a PDF file",
    b"{\\rtf": "a rich text file",
}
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

    def __init__(
        self, path: Path | str, table: Table, layout: Layout, columns: Columns, rated: bool = False
    ) -> None:
        self.path, self.name, self.header, self.layout = path, table.name, layout.header, layout
        self._table, self._columns, self._need_gold = table, columns, rated
        self._domain = domain_in_name(Path(path))
        is_ours = any(name.startswith("azmat_") for name in self.header)
        self._unprotected = unprotect if table.delimiter and is_ours else lambda cell: cell
        body = table.head[layout.skip :]
        self._usual_width = records.usual_width(body)
        # The columns whose mean is the rating, and how to read each column of ratings.
        self._averaged = {*layout.raters} if layout.rating in layout.raters else {layout.rating}
        ratings = [Column(at, "", body) for at in (layout.rating, *layout.raters) if at is not None]
        self._readers = {c.index: cols.number_reader(c.cells, table.delimiter) for c in ratings}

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
        if len(set(self.layout.texts)) == 2:
            return [first, second], ""
        if len(parts := parts_of(first)) == 2:
            return parts, ""
        column = quoted(self.header[self.layout.first])
        return [first, ""], f"the cell in column {column} does not split into two sentences"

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
        present = [ratings[at] for at in ratings if at in self._averaged]
        present = [rating for rating in present if not math.isnan(rating)]
        gold = sum(present) / len(present) if present else math.nan
        each = tuple(ratings[at] for at in layout.raters)
        return Row(record.line, cells, a, b, gold, domain, problem, each)

    def _fit(self, record: Record) -> tuple[list[str], str]:
        """Exactly one cell for each column, and a problem if the cells may have shifted."""
        cells, width, problem = record.cells, len(self.header), record.problem
        miscounted = f"has {len(cells)} cells, not {width}"
        if len(cells) > width:
            is_usual = len(cells) == self._usual_width or self._table.delimiter == "\t"
            if is_usual and not any(map(str.strip, cells[width:])):
                return cells[:width], problem
            # The surplus stays in the last cell, so that nothing typed is lost.
            last = (self._table.delimiter or ",").join(cells[width - 1 :])
            hint = "a cell that holds the separator needs quotes"
            return [*cells[: width - 1], last], problem or f"{miscounted}; {hint}"
        if len(cells) < width:
            cells = cells + [""] * (width - len(cells))
            if any(cols.is_number(cells[at]) for at in self.layout.texts[-2:]):
                problem = problem or miscounted
        elif self.layout.has_header and cells == self.header:
            problem = "repeats the header"
        return cells, problem


def not_a_sentence(cell: str) -> str:
    if isinstance(value_of(cell), list | dict):
        return "a sentence must be text, not a JSON list or object"
    return f"{cell} is a spreadsheet's error" if _SPREADSHEET_ERROR.fullmatch(cell) else ""


@contextmanager
def open_pairs(
    path: Path | str, columns: Columns | None = None, need_gold: bool = False
) -> Iterator[PairFile]:
    """Open a file, or standard input for "-". With ``need_gold``, a bad rating is a problem."""
    columns = columns or Columns()

    def fitness(sheet: Table) -> int:
        try:
            layout = find_layout(sheet, columns, need_gold=False)
        except AzmatError:
            return 0
        return 1 + bool(layout.has_header and cols.named_sentences(layout.header))

    with open_table(path, columns, fitness, is_list=False) as table:
        yield PairFile(path, table, find_layout(table, columns, need_gold), columns, need_gold)


@contextmanager
def open_table(
    path: Path | str, given: Columns, fitness: Fitness, is_list: bool
) -> Iterator[Table]:
    """In the format that its content shows. Of several sheets, the fittest."""
    name = display_name(path)
    # Only a format that writes to the spool makes it a file.
    with open_bytes(path) as stream, SpooledTemporaryFile(1) as spool, ExitStack() as stack:
        start = stream.peek()
        for magic, kind in _UNREADABLE.items():
            if start.startswith(magic):
                raise AzmatError(f"{name}: is {kind}. Save it as xlsx, CSV, JSON Lines or Parquet.")
        if start.startswith(b"PK\x03\x04"):
            from azmat.tables.workbook import sheet_table

            shutil.copyfileobj(stream, spool)  # It is read from its end, and a pipe cannot be.
            table = sheet_table(name, spool, given.sheet, fitness, stack)
        elif given.sheet is not None:
            raise AzmatError(f"{name}: has no sheets, since it is not an xlsx file")
        elif start.startswith(b"PAR1\x15"):
            from azmat.tables.parquet import parquet_table

            shutil.copyfileobj(stream, spool)
            table = parquet_table(name, spool)
        else:
            # Only its name tells a list of JSON strings from a pair, or from text in quotes.
            of_texts = is_list and text_suffix(path) in (".json", ".jsonl", ".ndjson")
            # A script writes a whole JSON array on one line.
            any_length = is_array([start.decode("utf-8-sig", "replace")], of_texts)
            lines = _without_fence(decode_lines(stream, name, given.encoding, any_length))
            head = list(islice(lines, HEAD_ROWS))
            if of_texts or is_json(head):
                table = json_table(name, head, chain(head, lines), spool, of_texts)
            else:
                is_utf16 = start.startswith(BOM_UTF16_LE)
                table = text_table(Path(path), head, lines, given, is_list, is_utf16)
        if not table.head:
            raise AzmatError(f"{table.name}: is empty")
        yield table


def _without_fence(lines: Iterator[str]) -> Iterator[str]:
    """Blank the ``` lines around a table that was copied from Markdown."""
    fenced = False
    for number, line in enumerate(lines):
        fenced = fenced or (number == 0 and re.fullmatch(r"```\w*\s*", line) is not None)
        yield "\n" if fenced and (number == 0 or line.strip() == "```") else line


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
    columns, problems = columns or Columns(), Problems()
    with open_pairs(path, columns, need_gold=True) as source:
        tell(source.layout.guess)
        rows = list(source)
    if keep_unrated:
        rows = [_unless_noted(row, source.header) for row in rows]
    names = distinct_names(source.header)
    raters = [names[at] for at in source.layout.raters]
    if raters and source.layout.rating not in source.layout.raters and _are_unrelated(rows):
        tell(f"{source.name}: the raters' columns seem ids beside the rating, and are left out")
        rows, raters = [replace(row, ratings=()) for row in rows], []
    far = off_scale((row.gold for row in rows), columns.scale)
    far_of_rater = off_scale((r for row in rows for r in row.ratings), columns.scale)
    good = []
    for row in rows:
        causes = row.problem, *map(far_of_rater.get, row.ratings), far.get(row.gold)
        problems.add(source.name, row.line, cause := next(filter(None, causes), ""))
        good += [row] * (not cause)
    if not good:
        problems.check("No row can be used. Are these the right columns?")
    is_rare = problems.rows <= _RARE * len(good)
    only_empty = not (far or far_of_rater) and all(_EMPTY.fullmatch(row.problem) for row in rows)
    problems.settle(columns.skip_bad_rows or (is_rare and only_empty), skip_with)
    rated = [row for row in good if not math.isnan(row.gold)]
    if not rated:
        raise AzmatError(f"{source.name}: has no rated pairs")
    kept = good if keep_unrated else rated
    cells = ((row.line, row.a, row.b, row.gold, row.domain, *map(str, row.cells)) for row in kept)
    frame = pd.DataFrame(cells, columns=[*_FIELDS, *distinct_names(source.header, _FIELDS)])
    frame["domain"] = cols.one_spelling(frame["domain"].tolist(), source.name)
    frame.attrs = {"file": source.name, "header": source.header, "unrated": len(good) - len(rated)}
    frame.attrs |= {"skipped": problems.rows, "skips": columns.skip_bad_rows}
    if raters:
        ratings = np.array([row.ratings for row in kept]).T
        frame.attrs["raters"] = dict(zip(raters, ratings, strict=True))
    return frame


def _are_unrelated(rows: list[Row]) -> bool:
    """Whether the rating does not follow the raters' mean, as when their columns hold their ids."""
    rows = [row for row in rows if not (math.isnan(row.gold) or np.isnan(row.ratings).all())]
    rho = spearman([row.gold for row in rows], [np.nanmean(row.ratings) for row in rows])
    return len(rows) > 2 and (rho or 0) < 0.7


def _unless_noted(row: Row, header: list[str]) -> Row:
    """Without its problem or its sentences, if ``azmat score`` has told of this very problem."""
    is_noted = row.problem and ("azmat_note", row.problem) in zip(header, row.cells, strict=True)
    return replace(row, a="", b="", problem="") if is_noted else row


def number_column(rated: "pd.DataFrame", column: str) -> np.ndarray:
    """One of :func:`read_rated`'s own columns, by name or position, as numbers; NaN if blank."""
    (name, cells), facts = _own_column(rated, column), rated.attrs
    return np.array(cols.parse_numbers(cells, rated["line"], facts["file"], name, facts["skips"]))


def group_column(rated: "pd.DataFrame", column: str) -> list[str]:
    """Likewise, as the names of two or more groups, whatever their case and spacing."""
    (name, cells), file = _own_column(rated, column), rated.attrs["file"]
    groups = [" ".join(cell.casefold().split()) for cell in cells]
    empty = rated["line"][[not group for group in groups]]
    Problems(file, ((line, f"the column {quoted(name)} is empty") for line in empty)).check()
    if len(set(groups)) < 2:
        raise AzmatError(f"{file}: every row has the same {quoted(name)}")
    return groups


def _own_column(rated: "pd.DataFrame", column: str) -> tuple[str, list[str]]:
    index = cols.find_column(rated.attrs["header"], column, rated.attrs["file"])
    return rated.attrs["header"][index], rated.iloc[:, len(_FIELDS) + index].tolist()
