"""What a column seems to hold, judged from its name and its first cells."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from azmat.tables.cells import is_missing, is_number, is_yes_or_no, parts_of
from azmat.tables.columns import ID_NAME, TAG_NAME, TEXT_NAME, name_key
from azmat.tables.records import Record

_CODE = re.compile(r"(?=.*[\d_@])\S+")
_NUMBERED = re.compile(r"([^\W\d]+)\.? #?\d+")
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = rf"(\d\d?[- ]{_MONTH}|{_MONTH}\.? \d\d?,)[- ]"
TIME = re.compile(rf"({_DAY})?\d[-\d/.:,+TZ ]+((?i:[ap]m) ?)?((UTC|GMT)[-+\d:]*|[A-Z]{{2,3}}T)?")
_CELLS_JUDGED = 100_000  # In a very wide table, fewer rows must do.


def most(test: Callable[[str], object], cells: Sequence[str]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def is_numeric(cells: Sequence[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return bool(present) and 2 * sum(map(is_number, present)) >= len(present)


def is_ids(cells: Sequence[str]) -> bool:
    """Codes such as p17 or ann@example.org, times, or Student 1, 2, 3; but not Boeing 747."""
    stems = [found[1].casefold() for found in map(_NUMBERED.fullmatch, cells) if found]
    is_series = len(set(stems)) <= max(1, len(stems) // 2)
    patterns = (_CODE, TIME, _NUMBERED) if is_series else (_CODE, TIME)
    return most(lambda cell: any(pattern.fullmatch(cell) for pattern in patterns), cells)


def _is_name(cell: str) -> bool:
    """Ann, or Ann Lee."""
    return cell[-1].isalpha() and all(word[0].isupper() for word in cell.split())


class Column:
    """A column under a ``name``, which is "" if the file has no header."""

    def __init__(self, index: int, name: str, body: Sequence[Record]) -> None:
        self.index, self.name, self.key = index, name.strip(), name_key(name)
        typed = [row.cells[index] for row in body if index < len(row.cells)]
        self._typed = [cell for cell in typed if cell.strip()]
        self.cells = cells = [cell.strip() for cell in self._typed]
        self.is_numeric = is_numeric(cells)
        self.is_ratings = self.is_numeric or is_yes_or_no(cells)
        self.is_codes = self.is_numeric or is_ids(cells)
        self.is_prose = most(lambda cell: len(cell.split(None, 1)) > 1, cells)
        self.is_short = most(lambda cell: len(cell.split(None, 3)) <= 3, cells)
        self.is_names = self.is_short and most(_is_name, cells)
        self.has_id_name = ID_NAME.search(self.name) is not None
        self.has_tag_name = self.has_id_name or TAG_NAME.fullmatch(self.key) is not None

    @property
    def is_sentences(self) -> bool:
        """As opposed to words, names or short phrases."""
        is_stopped = most(lambda cell: cell.endswith((".", "!", "?")), self.cells)
        return self.is_prose and (is_stopped or not self.is_short)

    @property
    def is_tags(self) -> bool:
        """Whether it says whose row it is, or of what kind."""
        if not self.is_short or TEXT_NAME.search(self.key):
            return self.has_id_name
        is_categories = not self.is_prose and 2 * len(set(self.cells)) <= len(self.cells)
        # One or two short texts in capitals may well be "Yes" or "Paris".
        return self.has_tag_name or (len(self.cells) > 2 and (self.is_names or is_categories))

    @property
    def holds_pairs(self) -> bool:
        """Answers may run to two lines as well, but not nearly all of them."""
        pairs = sum(len(parts_of(cell)) == 2 for cell in self._typed)
        return 0 < 0.75 * len(self.cells) <= pairs

    @property
    def may_be_row_numbers(self) -> bool:
        """Whole numbers that are padded with zeros, or rise, or in many rows never repeat."""
        cells = self.cells
        if not all(cell.isdecimal() and len(cell) < 40 for cell in cells):
            return False
        is_padded = any(len(cell) > 1 and cell.startswith("0") for cell in cells)
        rises = len(cells) > 2 and all(int(x) < int(y) for x, y in pairwise(cells))
        return is_padded or rises or len(set(cells)) == len(cells) > 10


def columns_under(names: Sequence[str], body: Sequence[Record]) -> list[Column]:
    body = body[: max(10, _CELLS_JUDGED // len(names))]
    return [Column(index, name, body) for index, name in enumerate(names)]
