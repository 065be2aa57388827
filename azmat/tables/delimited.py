"""CSV and TSV. The csv module cannot do this job: there, one stray quote swallows later rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import islice, tee
from statistics import mode
from typing import NamedTuple

from azmat.limits import MAX_COLUMNS
from azmat.tables.columns import Columns, is_usual_header, matching, named_sentences
from azmat.tables.records import Record

# On equal evidence the earlier wins: sentences and decimals are full of commas.
_DELIMITERS = ("\t", ";", ",")
_MAX_LINES_IN_CELL = 2000
_INSIDE = re.compile(r'(?:[^"]++|"")*+')
_QUOTED = re.compile(rf' *"({_INSIDE.pattern})(" *)?')


class Split(NamedTuple):
    cells: list[str]
    stray: bool = False  # some quote is not CSV quoting, and was kept as text
    unclosed: bool = False  # a cell's opening quote may close on a later line


def split_line(text: str, delimiter: str) -> Split:
    """Unquote the properly quoted cells, and keep any other quote as it was typed.

    Splitting stops one cell beyond the limit, for which the table then refuses the row.
    """
    if '"' not in text:
        return Split(text.split(delimiter, MAX_COLUMNS))
    cells: list[str] = []
    stray, unclosed, start = False, False, 0
    while start <= len(text) and len(cells) <= MAX_COLUMNS:
        cell = _QUOTED.match(text, start)
        if cell and cell[2] and text[cell.end() : cell.end() + 1] in ("", delimiter):
            cells.append(cell[1].replace('""', '"'))
            end = cell.end()
        else:
            end = found if (found := text.find(delimiter, start)) >= 0 else len(text)
            cells.append(text[start:end])
            stray |= '"' in cells[-1]
            unclosed |= cell is not None and not cell[2]
        start = end + 1
    return Split(cells, stray, unclosed)


def guess_delimiter(head: Sequence[str], columns: Columns) -> str:
    """The one that reveals a header, or else the one that gives most lines the same width."""
    lines = [line.rstrip("\r\n") for line in head if line.strip()]

    def evidence(delimiter: str) -> tuple[bool, bool, float]:
        splits = [split_line(line, delimiter) for line in lines]
        named = any(_names_sentences(split.cells, columns) for split in splits[:30])
        # In some of SemRel's files commas separate the cells, although each row holds a tab.
        named = named or any(is_usual_header(split.cells) for split in splits[:30])
        tabbed = delimiter == "\t" and 2 * sum("\t" in line for line in lines) > len(lines)
        widths = Counter(len(split.cells) for split in splits if len(split.cells) > 1)
        strays = sum(split.stray for split in splits if len(split.cells) > 1)
        return named, tabbed, max(widths.values(), default=-len(lines)) - strays / 2

    return max(_DELIMITERS, key=evidence)


def _names_sentences(cells: list[str], columns: Columns) -> bool:
    given = [name for name in (columns.first, columns.second) if name and not name.isdecimal()]
    if given:
        return len(cells) > 1 and all(matching(cells, name) for name in given)
    return bool(named_sentences(cells))


class Dialect:
    """How one file separates and quotes its cells, judged from its first lines."""

    def __init__(self, head: Sequence[str], delimiter: str, quoting: bool = True) -> None:
        self.delimiter, self._quoting = delimiter, quoting
        self._width = _usual_width(head, delimiter)
        # Spreadsheets and R quote TSV freely. Scripts do not: there, "Go." keeps its quotes.
        self._quotes_freely = True  # while the rows vote
        if delimiter == "\t":
            self._quotes_freely = self._mostly_well_quoted(head)

    def records(self, lines: Iterable[str]) -> Iterator[Record]:
        """Rows from lines that still have their ends."""
        for number, line, joined in self._rows(lines):
            cells = joined or self.cells(line)
            if any(cell.strip() for cell in cells):
                yield Record(number, cells)

    def cells(self, line: str) -> list[str]:
        """A row that is known to take one line."""
        text = line.rstrip("\r\n")
        literal = text.split(self.delimiter, MAX_COLUMNS)
        if not self._quoting or '"' not in text:
            return literal
        split = split_line(text, self.delimiter)
        if self.delimiter != "\t":
            return split.cells
        if len(split.cells) < len(literal) == self._width:
            return literal
        needed = not split.stray and any('"' in cell or "\t" in cell for cell in split.cells)
        return split.cells if self._quotes_freely or needed else literal

    def _mostly_well_quoted(self, head: Sequence[str]) -> bool:
        votes = [
            bool(joined) or not self._split(line).stray
            for _, line, joined in self._rows(head)
            if '"' in line
        ]
        return 2 * sum(votes) > len(votes)

    def _rows(self, lines: Iterable[str]) -> Iterator[tuple[int, str, list[str] | None]]:
        """Each row's line number and first line, and its cells if it takes several lines."""
        (rest,) = tee(enumerate(lines, 1), 1)  # a copy of a tee reads ahead without consuming
        for number, line in rest:
            more = self._continuation(line, copy(rest)) if self._quoting and '"' in line else []
            joined = self._as_one_row([line, *more]) if more else None
            yield number, line, joined
            if joined:
                list(islice(rest, len(more)))  # skip them

    def _continuation(self, first: str, following: Iterator[tuple[int, str]]) -> list[str]:
        """If a line leaves a quote open, the following lines up to the one that closes it."""
        if not self._split(first).unclosed:
            return []
        taken, open_cells = [], 1
        for _, line in islice(following, _MAX_LINES_IN_CELL):
            taken.append(line)
            if _INSIDE.fullmatch(line):
                continue
            opens_another = line.count('"') > 1 and self._split('"', line).unclosed
            if not opens_another:
                return taken
            if (open_cells := open_cells + 1) > max(self._width, 10):
                break  # or each line of a file of such lines would read far ahead
        return []

    def _split(self, *lines: str) -> Split:
        return split_line("".join(lines).rstrip("\r\n"), self.delimiter)

    def _as_one_row(self, lines: Sequence[str]) -> list[str] | None:
        """The cells, or None if these are separate rows whose stray quotes pair up by chance."""
        split = self._split(*lines)
        if split.stray:
            return None
        fits = len(split.cells) == self._width
        if all(line.count(self.delimiter) + 1 >= self._width for line in (lines[0], lines[-1])):
            # Both ends are whole rows already. Sentences hold commas, but seldom tabs.
            return split.cells if fits and self.delimiter != "\t" else None
        return split.cells if fits or self._quotes_freely else None


def _usual_width(head: Sequence[str], delimiter: str) -> int:
    """Judged, if possible, from the lines that are not part of a cell with line breaks."""
    whole, inside = [], False
    for line in head:
        toggles = line.count('"') % 2 == 1
        if delimiter in line and not (inside or toggles):
            whole.append(line.rstrip("\r\n"))
        inside ^= toggles
    # Among tabs, two stray quotes on a line can hide a cell.
    plain = [line for line in whole if '"' not in line and delimiter == "\t"]
    widths = [len(split_line(line, delimiter).cells) for line in plain or whole]
    return mode(widths or [line.count(delimiter) + 1 for line in head if delimiter in line] or [1])
