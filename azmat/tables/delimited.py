"""CSV and TSV. The csv module reads each row; a row that it refuses has a stray quote.

Left to itself, that module would let one stray quote swallow the rows after it.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import chain, islice, tee
from statistics import mode

from azmat.limits import MAX_COLUMNS, MAX_LINE
from azmat.tables.columns import Columns, is_usual_header, matching, named_sentences
from azmat.tables.records import Record

# On equal evidence the earlier wins: sentences and decimals are full of commas.
_DELIMITERS = ("\t", ";", ",")
_MAX_LINES_IN_CELL = 5000
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


def _proper_row(first: str, delimiter: str, more: Iterable[str] = ()) -> tuple[list[str], int]:
    """The cells of the row that starts here, and its number of lines: 0 if a quote is stray."""
    if '"' not in first:
        return first.rstrip("\r\n").split(delimiter, MAX_COLUMNS), 1
    lines, taken = tee(chain([first], more))
    is_spaced = delimiter + ' "' in first or first.startswith(' "')
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=is_spaced)
    try:
        cells = next(reader)
    except csv.Error:
        return [], 0
    # A quote in a cell that was quoted has been doubled.
    text = "".join(islice(taken, reader.line_num))
    is_proper = all(cell.replace('"', '""') + '"' in text for cell in cells if '"' in cell)
    return (cells, reader.line_num) if is_proper else ([], 0)


def _split(line: str, delimiter: str) -> list[str]:
    """A row of one line. Quotes that enclose no whole cell stay as they were typed."""
    if cells := _proper_row(line, delimiter)[0]:
        return cells
    mark = re.escape(delimiter)
    quoted, bare = rf' *"((?:[^"]|"")*+)" *(?={mark}|$)', f"([^{mark}]*)"
    found = re.findall(f"{mark}(?:{quoted}|{bare})", delimiter + line.rstrip("\r\n"))
    return [inner.replace('""', '"') or plain for inner, plain in found]


def guess_delimiter(head: Sequence[str], given: Columns) -> str:
    """The one that reveals a header, or else the one that gives most lines the same width."""
    lines = [line for line in head if line.strip()]
    names = [name for name in (given.first, given.second) if name and not name.isdecimal()]

    def is_header(cells: list[str]) -> bool:
        is_given = len(cells) > 1 and all(matching(cells, name) for name in names)
        # In some of SemRel's files commas separate the cells, although each row holds a tab.
        return is_usual_header(cells) or (is_given if names else bool(named_sentences(cells)))

    def evidence(delimiter: str) -> tuple[bool, bool, float]:
        rows = [_split(line, delimiter) for line in lines]
        is_tabbed = delimiter == "\t" and 2 * sum("\t" in line for line in lines) > len(lines)
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        strays = sum(delimiter in line and not _proper_row(line, delimiter)[1] for line in lines)
        agreement = max(widths.values(), default=-len(lines)) - strays / 2
        return any(map(is_header, rows[:30])), is_tabbed, agreement

    return max(_DELIMITERS, key=evidence)


class Dialect:
    """How one file separates and quotes its cells, judged from its first lines."""

    def __init__(self, head: Sequence[str], delimiter: str, quoting: bool | None = None) -> None:
        self.delimiter, self._width = delimiter, _usual_width(head, delimiter)
        # Spreadsheets and R quote TSV freely. Scripts do not: there, "Go." keeps its quotes.
        self._quoting, self._quotes_freely = quoting is not False, True
        votes = [bool(cells) for _, line, cells in self._rows(head) if '"' in line]
        self.has_strays = not all(votes)
        self._quotes_freely = quoting or delimiter != "\t" or 2 * sum(votes) > len(votes)

    def records(self, lines: Iterable[str]) -> Iterator[Record]:
        """Rows from lines that still have their ends."""
        for number, line, cells in self._rows(lines):
            # Only in TSV may proper quotes on one line be text.
            if not cells or (self.delimiter == "\t" and '"' in line and line.count('"') % 2 == 0):
                cells = self.cells(line)
            if (record := Record(number, cells)).filled:
                yield record

    def cells(self, line: str) -> list[str]:
        """A row that is known to take one line."""
        literal = line.rstrip("\r\n").split(self.delimiter, MAX_COLUMNS)
        cells = _split(line, self.delimiter) if self._quoting else literal
        if self.delimiter == "\t" and len(cells) < len(literal) == self._width:
            return literal
        is_needed = re.search('["\t]', "".join(_proper_row(line, self.delimiter)[0]))
        return cells if self._quotes_freely or is_needed else literal

    def _rows(self, lines: Iterable[str]) -> Iterator[tuple[int, str, list[str]]]:
        """Each row's line number and first line, and its cells if it is properly quoted."""
        (rest,) = tee(lines, 1)  # a copy of a tee reads ahead without consuming
        number = 1
        for line in rest:
            ahead = islice(copy(rest), _MAX_LINES_IN_CELL if self._quoting else 0)
            cells, count = _proper_row(line, self.delimiter, ahead)
            more = list(islice(copy(rest), count - 1)) if count > 1 else []
            if more and not self._is_one_row(cells, line, more[-1]):
                cells, more = [], []
            yield number, line, cells
            number += 1 + len(list(islice(rest, len(more))))  # which skips them

    def _is_one_row(self, cells: list[str], first: str, last: str) -> bool:
        """False for separate rows whose stray quotes pair up by chance."""
        fits = len(cells) == self._width
        if min(first.count(self.delimiter), last.count(self.delimiter)) + 1 >= self._width > 1:
            # Both ends are whole rows already. Sentences hold commas, but seldom tabs.
            return fits and self.delimiter != "\t"
        return fits or self._quotes_freely


def _usual_width(head: Sequence[str], delimiter: str) -> int:
    """Judged, if possible, from the lines that are not part of a cell with line breaks."""
    whole, inside = [], False
    for line in head:
        toggles = line.count('"') % 2 == 1
        if delimiter in line and not (inside or toggles):
            whole.append(line)
        inside ^= toggles
    # Among tabs, two stray quotes on a line can hide a cell.
    plain = [line for line in whole if '"' not in line and delimiter == "\t"]
    widths = [len(_split(line, delimiter)) for line in plain or whole]
    return mode(widths or [line.count(delimiter) + 1 for line in head if delimiter in line] or [1])
