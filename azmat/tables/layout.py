"""Work out a table's layout from its first rows: its header, and which column holds what.

In doubt, refuse.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import mode

from azmat.errors import AzmatError
from azmat.tables.columns import (
    PAIRED_NAMES,
    Columns,
    find_column,
    listing,
    matching,
    name_key,
    named_sentences,
)
from azmat.tables.numbers import is_missing, is_number, is_yes_or_no
from azmat.tables.partner import domain_in_name
from azmat.tables.records import Record, Table

_MAX_TITLE_ROWS = 30
_BENCHMARK_HEADER = "genre dataset year id score sentence1 sentence2 source1 source2"
# Beside a name of the first group, one of the second may well hold a system's scores.
RATING_NAMES = (
    {"gold", "gs", "goldscore", "goldrating", "goldlabel", "goldstandard"}
    | {"rating", "ratings", "meanrating", "human", "humanscore", "humanrating"},
    {"score", "scores", "label", "labels", "sim", "similarity", "similarityscore"}
    | {"relatedness", "relatednessscore"},
)
RATER_NAME = re.compile(r"(rater|rating|judge|annotator|coder|marker|grader)(\d+|[a-f])")
DOMAIN_NAMES = ("domain", "dataset", "subset", "genre")
OTHER_NAMES = {"id", "idx", "index", "pairid", "note", "notes", "comment", "comments", "remarks"}
_KNOWN = {*DOMAIN_NAMES, *OTHER_NAMES, *RATING_NAMES[0], *RATING_NAMES[1]}
# One word, or a few that end as a column's name would.
_LABEL = re.compile(
    r"(?i)[^\s.!?]+|(\w+ ){1,2}(\d|[ab]|sentence|text|answer|response|question|version|translation)"
)
_NOT_SENTENCES = {*_KNOWN, "azmatscore", "azmatnote"}


@dataclass(frozen=True)
class Layout:
    header: list[str]  # made up, if the file has none
    has_header: bool
    skip: int  # records before the first pair
    first: int
    second: int
    rating: int | None
    domain: int | None
    raters: tuple[int, ...] = ()  # If ``rating`` is one of them, their mean is the rating.
    guess: str = ""  # what the user should be told was guessed

    @property
    def texts(self) -> tuple[int, ...]:
        """The columns of sentences."""
        return self.first, self.second


def find_layout(table: Table, columns: Columns, need_gold: bool) -> Layout:
    if not table.head:
        raise AzmatError(f"{table.name}: is empty")
    own, skip = _find_header(table, columns)
    body = [record for record in table.head[skip:] if not record.problem]
    if own is None:
        header = _numbered_header(table, body)
    else:
        header = _with_row_names(own, body) if table.header is None else own
    finder = _ColumnFinder(table.name, header, own is not None, body, columns)
    first, second = finder.sentences()
    if own is None:
        header[first], header[second] = "sentence1", "sentence2"
    raters = finder.raters()
    rating = finder.rating((first, second), raters, need_gold)
    if own is None and rating is not None:
        header[rating] = "rating"
    domain = finder.domain()
    used = [index for index in (first, second, rating) if index is not None]
    if len(set(used)) < len(used):
        raise AzmatError(f"{table.name}: --first, --second and --rating must be different columns")
    return Layout(header, own is not None, skip, first, second, rating, domain, raters)


def _find_header(table: Table, columns: Columns) -> tuple[list[str] | None, int]:
    """The header or None, and how many records come before the first pair."""
    if table.header is not None:
        return table.header, 0
    head = table.head
    given: tuple[str | None, ...] = columns.first, columns.second, columns.rating, columns.domain
    given += (*columns.predictions, *columns.raters)
    names = [name for name in given if name and not name.isdecimal()]
    if columns.header is not False:
        for index, record in enumerate(head[:_MAX_TITLE_ROWS]):
            named = record.filled > 1 and any(matching(record.cells, name) for name in names)
            if named or named_sentences(record.cells):
                return record.cells, index + 1
            if _is_pair(record, head):
                break
    start = 0 if columns.header is False else title_rows(head)
    if not columns.header and _is_benchmark(head[start:]):
        return _BENCHMARK_HEADER.split(), start
    if columns.header is False:
        return None, 0
    # A column given by name implies a header; "no such column" is then the useful message.
    if columns.header or any(not re.fullmatch(r"(sentence|column)\d+|rating", n) for n in names):
        start = next((i for i, record in enumerate(head) if record.filled > 1), start)
    elif not _is_unusual_header(table.name, head[start], head[start + 1 :]):
        return None, start
    return head[start].cells, start + 1


def usual_width(records: Sequence[Record]) -> int:
    """The commonest number of cells, among the rows that have several."""
    return mode([len(record.cells) for record in records if len(record.cells) > 1] or [1])


def _is_benchmark(records: Sequence[Record]) -> bool:
    """The STS Benchmark has no header, and two more cells on some rows than on others."""
    first = records[0].cells
    if len(first) < 7 or is_number(first[0]) or not first[2].strip()[:1].isdecimal():
        return False
    _, dataset, _, number, score, a, b = (column_of(records, i) for i in range(7))
    texts = not any(map(is_numeric, (dataset, a, b)))
    return texts and is_numeric(number) and is_numeric(score) and usual_width(records) <= 10


def _is_pair(record: Record, head: Sequence[Record]) -> bool:
    """Whether a row is too much like data to be skipped as a title."""
    sentences = sum(len(cell.split()) > 2 for cell in record.cells)
    return sentences > 1 and record.filled >= usual_width(head) and record.cells[0][:1] != "#"


def title_rows(head: Sequence[Record]) -> int:
    """Lone cells at the top count as a title only if they are comments or a gap follows them."""
    start = 0
    for index, record in enumerate(head[:-1][:_MAX_TITLE_ROWS]):
        if record.filled > 1:
            break
        if record.cells[0].startswith("# ") or head[index + 1].line > record.line + 1:
            start = index + 1
    return start


def _is_unusual_header(name: str, first: Record, rest: Sequence[Record]) -> bool:
    """Whether a first row without the usual names is a header all the same."""
    below = [(cell.strip(), column_of(rest, i)) for i, cell in enumerate(first.cells)]
    over_numbers = [cell for cell, column in below if is_numeric(column) and not is_missing(cell)]
    if any(name_key(cell) in _KNOWN for cell in over_numbers):
        return True
    over_prose = [cell for cell, column in below if is_prose(column)]
    labels = list(map(is_label, over_prose))
    if over_numbers:
        if any(is_number(cell) for cell in over_numbers) and first.cells[:2] != ["0", "1"]:
            return False
        if all(labels) and labels:
            return True
        # A header in other words, or a first pair with a bad rating?
        doubtful = not any(cell.endswith((".", "?", "!")) for cell in over_prose)
    else:
        doubtful = len(labels) > 1 and all(labels)
        if doubtful and any(name_key(cell) in _KNOWN for cell in first.cells):
            return True
    if doubtful:
        raise AzmatError(
            f"{name}, line {first.line}: is this a header or a pair? "
            f"It has {listing(first.cells)}. Call the columns sentence1 and sentence2, "
            "or say which with --header or --no-header."
        )
    return False


def _numbered_header(table: Table, body: Sequence[Record]) -> list[str]:
    # Running text splits at its commas too, but seldom on every line.
    several = sum(len(record.cells) > 1 for record in body)
    if not several or (table.delimiter != "\t" and 2 * several <= len(body)):
        raise AzmatError(
            f"{table.name}: has one column, and a pair needs two. Separate the sentences with a "
            "tab, comma or semicolon, or name the separator with --delimiter."
        )
    return [f"column{i + 1}" for i in range(usual_width(body))]


def _with_row_names(header: list[str], body: Sequence[Record]) -> list[str]:
    """R's write.table numbers the rows in a column that the header leaves out."""
    numbered = all(
        len(record.cells) == len(header) + 1 and record.cells[0] == str(number) and record.cells[-1]
        for number, record in enumerate(body, 1)
    )
    return ["", *header] if numbered and len(body) > 1 and name_key(header[0]) != "id" else header


class _ColumnFinder:
    def __init__(
        self, name: str, header: list[str], named: bool, body: Sequence[Record], given: Columns
    ) -> None:
        self.name, self.header, self.named, self.given = name, header, named, given
        self.keys = [name_key(cell) if named else "" for cell in header]
        self.contents = [column_of(body, i) for i in range(len(header))]
        self.shown = listing(header if named or not body else body[0].cells)

    def _find(self, wanted: str) -> int:
        return find_column(self.header, wanted, self.name)

    def sentences(self) -> tuple[int, int]:
        chosen = [
            None if w is None else self._find(w) for w in (self.given.first, self.given.second)
        ]
        first, second = chosen
        if first is not None and second is not None:
            return first, second
        found = self._sentences_by_name() or self._sentences_by_content()
        if len(found) == 2 and {first, second} <= {None, *found}:
            swapped = first == found[1] or second == found[0]
            return (found[1], found[0]) if swapped else (found[0], found[1])
        raise AzmatError(
            f"{self.name}: cannot tell which two columns hold the sentences. It has {self.shown}. "
            "Call them sentence1 and sentence2, or choose them with --first and --second."
        )

    def _sentences_by_name(self) -> list[int]:
        usual = named_sentences(self.keys)
        pairs = [
            [i for key in pair for i, own in enumerate(self.keys) if own == key] for pair in usual
        ]
        if len(pairs) > 1:
            # Beside sentence1 and sentence2, `source` and `target` may be languages.
            pairs = [pair for pair in pairs if is_prose(self.contents[pair[0]])] or pairs[:1]
        return sorted({i for pair in pairs for i in pair}) if len(pairs) != 1 else pairs[0]

    def _sentences_by_content(self) -> list[int]:
        if any(key in pair for pair in PAIRED_NAMES for key in self.keys):
            return []  # sentence1 without sentence2: its partner is missing, not renamed
        free = [
            i
            for i, column in enumerate(self.contents)
            if self.keys[i] not in _NOT_SENTENCES and not is_numeric(column)
        ]
        if len(free) > 2:
            free = [i for i in free if self.contents[i]]
        if len(free) > 2:
            free = [i for i in free if is_prose(self.contents[i])]
        return [i for i in free if not is_codes(self.contents[i])]

    def raters(self) -> tuple[int, ...]:
        """Two or more columns, or none."""
        if self.given.raters:
            found = list(map(self._find, self.given.raters))
            if len(set(found)) < len(found):
                raise AzmatError(f"{self.name}: --rating names one column twice")
            return tuple(found)
        taken = set(map(self._find, self.given.predictions))
        found = [i for i, key in enumerate(self.keys) if RATER_NAME.fullmatch(key)]
        found = [i for i in found if i not in taken and _is_ratings(self.contents[i])]
        return tuple(found) if len(found) > 1 and self.given.rating is None else ()

    def rating(
        self, sentences: tuple[int, int], raters: tuple[int, ...], needed: bool
    ) -> int | None:
        if self.given.rating is not None:
            return self._find(self.given.rating)
        if self.given.raters:
            return raters[0]
        taken = {*sentences, *map(self._find, self.given.predictions)}
        free = [i for i in range(len(self.header)) if i not in taken]
        numeric = [i for i in free if _is_ratings(self.contents[i])]
        if self.named:
            groups = [[i for i in free if self.keys[i] in names] for names in RATING_NAMES]
            found = next(
                filter(None, [[i for i in g if i in numeric] for g in groups] + groups), []
            )
        else:
            found = [i for i in numeric if i > min(sentences) or not _may_be_ids(self.contents[i])]
        if len(found) == 1:
            return found[0]
        if raters and not found:
            return raters[0]
        if not needed:
            return None
        if not numeric and domain_in_name(Path(self.name)):
            raise AzmatError(f"{self.name}: has no ratings: its STS.gs file is not beside it")
        options = " or ".join(f"--rating {i + 1}" for i in found or numeric) or "--rating"
        cause = "several columns could be" if found else "no column is clearly"
        raise AzmatError(
            f"{self.name}: {cause} the ratings. It has {self.shown}. "
            f"Call one `gold`, or choose it with {options}."
        )

    def domain(self) -> int | None:
        if self.given.domain is not None:
            return self._find(self.given.domain)
        return next((i for name in DOMAIN_NAMES for i in matching(self.keys, name)), None)


def column_of(records: Sequence[Record], index: int) -> list[str]:
    """The column's cells that are not blank."""
    cells = (record.cells[index].strip() for record in records if index < len(record.cells))
    return [cell for cell in cells if cell]


def is_numeric(column: Sequence[str]) -> bool:
    present = [cell for cell in column if not is_missing(cell)]
    return bool(present) and 2 * sum(map(is_number, present)) >= len(present)


def _is_ratings(column: Sequence[str]) -> bool:
    return is_numeric(column) or is_yes_or_no(column)


def is_label(cell: str) -> bool:
    return not is_missing(cell) and _LABEL.fullmatch(cell) is not None


def is_prose(column: Sequence[str]) -> bool:
    return 2 * sum(len(cell.split()) > 1 for cell in column) > len(column)


def is_codes(column: Sequence[str]) -> bool:
    """Ids such as p17."""
    return bool(column) and all(" " not in cell and any(map(str.isdigit, cell)) for cell in column)


def _may_be_ids(column: Sequence[str]) -> bool:
    """Whole numbers that are padded with zeros, or rise, or in many rows never repeat."""
    if not all(cell.isdecimal() and len(cell) < 40 for cell in column):
        return False
    if any(len(cell) > 1 and cell.startswith("0") for cell in column):
        return True
    rising = all(int(x) < int(y) for x, y in pairwise(column))
    return (rising and len(column) > 2) or len(set(column)) == len(column) > 10
