"""CSV and TSV. The csv module cannot do this job: there, one stray quote swallows later rows."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from azmat.tables.columns import Columns, matching, named_sentences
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
    """Unquote the properly quoted cells, and keep any other quote as it was typed."""
    if '"' not in text:
        return Split(text.split(delimiter))
    cells, stray, unclosed, start = [], False, False, 0
    while start <= len(text):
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
        self._quotes_freely = True
        if delimiter == "\t":
            self._quotes_freely = self._mostly_well_quoted(head)

    def records(self, lines: Iterable[str]) -> Iterator[Record]:
        """Rows from lines that still have their ends."""
        source = _Lines(lines)
        while numbered := source.take():
            number, line = numbered
            cells = self._joined(line, source) or self.cells(line)
            if any(cell.strip() for cell in cells):
                yield Record(number, cells)

    def cells(self, line: str) -> list[str]:
        """A row that is known to take one line."""
        text = line.rstrip("\r\n")
        literal = text.split(self.delimiter)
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
        votes, source = 0, _Lines(head)
        while numbered := source.take():
            if '"' in (line := numbered[1]):
                stray = split_line(line.rstrip("\r\n"), self.delimiter).stray
                votes += 1 if self._joined(line, source) or not stray else -1
        return votes > 0

    def _joined(self, line: str, source: "_Lines") -> list[str] | None:
        """A row with line breaks in its cells; else None, with no further line consumed."""
        delimiter = self.delimiter
        if (
            not self._quoting
            or '"' not in line
            or not split_line(line.rstrip("\r\n"), delimiter).unclosed
        ):
            return None
        taken: list[tuple[int, str]] = []
        text = line
        while len(taken) < _MAX_LINES_IN_CELL and (numbered := source.take()):
            taken.append(numbered)
            text += (last := numbered[1])
            if _INSIDE.fullmatch(last):
                continue
            split = split_line(text.rstrip("\r\n"), delimiter)
            if split.unclosed and last.count('"') > 1:
                continue
            # Two strays can pair up by chance; then both lines are whole rows already.
            whole = min(line.count(delimiter), last.count(delimiter)) + 1 >= self._width
            fits = len(split.cells) == self._width
            if split.stray or (whole and delimiter == "\t"):
                break
            if fits or (self._quotes_freely and not whole):
                return split.cells
            break
        source.put_back(taken)
        return None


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
    widths = Counter(len(split_line(line, delimiter).cells) for line in plain or whole)
    widths = widths or Counter(line.count(delimiter) + 1 for line in head if delimiter in line)
    return widths.most_common(1)[0][0] if widths else 1


class _Lines:
    """Numbered lines that can be put back."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._rest = enumerate(lines, 1)
        self._returned: deque[tuple[int, str]] = deque()

    def take(self) -> tuple[int, str] | None:
        return self._returned.popleft() if self._returned else next(self._rest, None)

    def put_back(self, lines: list[tuple[int, str]]) -> None:
        self._returned.extendleft(reversed(lines))
