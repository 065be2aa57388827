"""Tables in plain text: CSV and TSV, one text a line, and SemEval's pairs of files.

The csv module reads one row at a time, and a row that it refuses has a stray quote. Left to
itself, that module would let one stray quote swallow the rows after it.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import chain, islice, pairwise, tee, zip_longest
from pathlib import Path
from statistics import mode

from azmat.errors import AzmatError
from azmat.limits import MAX_COLUMNS, MAX_LINE
from azmat.tables import columns
from azmat.tables.columns import NAMES, Columns, matching, name_key, named_sentences
from azmat.tables.decoding import display_name, read_lines, text_suffix
from azmat.tables.records import HEAD_ROWS, Record, Table

# On equal evidence the earlier wins: sentences and decimals are full of commas.
_DELIMITERS = ("\t", ";", ",")
_MAX_LINES_IN_CELL = 5000
_SEMEVAL_INPUT = re.compile(r"(?i)STS[\w-]*\.input\.(?:surprise\.)?(.+)\.txt")
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


def text_table(
    path: Path, head: list[str], rest: Iterable[str], given: Columns, is_list: bool, is_utf16: bool
) -> Table:
    """From the first lines, and the rest. All still have their ends."""
    name, delimiter = display_name(path), given.delimiter
    if head and (hint := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):
        head[0], delimiter = "\n", delimiter or hint[1]
    lines = chain(head, rest)
    if not delimiter:
        if is_list and _is_plain_text(text_suffix(path), head, given):
            return Table(name, _one_a_line(head, lines, is_utf16), "\t", has_cells=False)
        delimiter = _guess_delimiter(head, given)
        splits = [delimiter in line for line in head if line.strip()]
        if is_list and not (any(splits[:1]) or 2 * sum(splits) > len(splits)):
            delimiter = ","  # One column, which spreadsheets quote as they do any CSV.
    if domain_in_name(path):
        return _semeval(path, head, lines, delimiter)
    return Table(name, Dialect(head, delimiter).records(lines), delimiter)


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


def _guess_delimiter(head: Sequence[str], given: Columns) -> str:
    """The one that reveals a header, or else the one that gives most lines the same width."""
    lines = [line for line in head if line.strip()]
    names = [name for name in (given.first, given.second) if name and not name.isdecimal()]

    def is_header(cells: list[str]) -> bool:
        is_given = len(cells) > 1 and all(matching(cells, name) for name in names)
        # In some of SemRel's files commas separate the cells, although each row holds a tab.
        is_named = is_given if names else bool(named_sentences(cells))
        return is_named or columns.is_usual_header(cells)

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


def _is_plain_text(suffix: str, head: list[str], given: Columns) -> bool:
    """Whether a list has one sentence a line, so that its commas and quotes are the sentences'."""
    if given.text or given.references:
        return False
    lines = [line.strip() for line in head if line.strip()]
    if suffix in (".csv", ".tsv") or 2 * sum("\t" in line for line in lines) > len(lines):
        return False
    # A table that is piped in has no name to go by, but it has a header.
    return not any(_is_header(line) for gap, line in pairwise(["", *head[:10]]) if not gap.strip())


def _is_header(line: str) -> bool:
    names = re.split("[,;]", line, maxsplit=HEAD_ROWS)
    keys = set(map(name_key, names))
    are_short = all(len(name.split()) < 3 for name in names)
    is_usual = are_short and keys & {*NAMES.lists, *NAMES.others}
    return len(names) > 1 and bool(is_usual or keys & {"timestamp", "responseid"})


def _one_a_line(head: list[str], lines: Iterator[str], is_utf16: bool) -> Iterable[Record]:
    """Quotes are text, unless a spreadsheet saved the column: as UTF-16, or with LF inside CRLF."""
    text, whole = "".join(head), head[:]
    while len(head) == HEAD_ROWS and "".join(whole).count('"') % 2:
        whole.pop()  # The first lines may end inside a cell.
    dialect = Dialect(whole, "\t", quoting=True)
    is_saved = is_utf16 or ("\r\n" in text and re.search("[^\r]\n", text))
    if (is_saved or '""' in text) and not dialect.has_strays:
        return dialect.records(lines)
    return (Record(n, [line.rstrip("\r\n")]) for n, line in enumerate(lines, 1) if line.strip())


def _semeval(path: Path, head: list[str], lines: Iterator[str], delimiter: str) -> Table:
    # These files have no quoting: their sentences must be the ones that the pipeline reads.
    is_quoted = delimiter != "\t" or all('"\t"' in line for line in head if line.strip())
    dialect = Dialect(head, delimiter, quoting=is_quoted)
    # From 2016 on, each line also names the sources of its two sentences.
    is_sourced = 2 * sum(line.count("\t") == 3 for line in head) > len(head)
    header = ["sentence1", "sentence2", *["source1", "source2"] * is_sourced]
    if partner := gold_partner(path):
        rows = with_gold(lines, path, partner)
        records = (_rated(n, dialect.cells(line), gold, len(header)) for n, line, gold in rows)
        return Table(str(path), records, delimiter, [*header, "gold"])
    is_known = is_sourced and not named_sentences(dialect.cells(head[0]))
    return Table(str(path), dialect.records(lines), delimiter, header if is_known else None)


def _rated(line: int, cells: list[str], rating: str, width: int) -> Record:
    """One of SemEval's lines, with its rating from the partner file as a last cell."""
    last, *surplus = cells[width - 1 :] or [""]
    problem = f"has {len(cells)} cells, not {width}" if "".join(surplus).strip() else ""
    last = "\t".join([last, *surplus]) if problem else last
    return Record(line, [*(cells + [""] * width)[: width - 1], last, rating], problem)


def domain_in_name(path: Path) -> str:
    """The domain that a SemEval input file is named after; "" for any other file."""
    named = _SEMEVAL_INPUT.fullmatch(path.name)
    return named[1] if named else ""


def gold_partner(path: Path) -> Path | None:
    """The file of ratings beside a SemEval input file, if there is one."""
    partner = path.parent / re.sub(r"(?i)\.input\.", ".gs.", path.name, count=1)
    return partner if domain_in_name(path) and partner.is_file() else None


def with_gold(lines: Iterable[str], path: Path, partner: Path) -> Iterator[tuple[int, str, str]]:
    """Line number, line and rating. A blank rating is an unrated pair, so it keeps its place."""
    for number, (line, rating) in enumerate(zip_longest(lines, read_lines(partner)), 1):
        if line and line.strip():
            if rating is None:
                cause = f"{partner}: ends at line {number - 1}, before {path.name} does."
                raise AzmatError(f"{cause} It needs a line for each pair, blank if it is unrated.")
            yield number, line, rating
        elif rating and rating.strip():
            cause = f"a rating with no pair on that line of {path.name}"
            raise AzmatError(f"{partner}, line {number}: {cause}")
