"""What a column seems to hold, judged from its first cells."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from azmat.tables.numbers import is_missing, is_number, is_yes_or_no
from azmat.tables.records import Record

# One word, or a few that end as a column's name would.
_LABEL = re.compile(
    r"(?i)[^\s.!?]+|(\w+ ){1,2}(\d|[ab]|sentence|text|answer|response|question|version|translation)"
)
_CODE = re.compile(r"(?=.*[\d_@])\S+")
_NUMBERED = re.compile(r"([^\W\d]+)\.? #?\d+")
_TIME = re.compile(r"\d[-\d/.:,+TZ ]+([AP]M)?( ?(UTC|GMT)[-+\d:]*)?")


def column_of(records: Sequence[Record], index: int) -> list[str]:
    """The column's cells that are not blank."""
    cells = (record.cells[index].strip() for record in records if index < len(record.cells))
    return [cell for cell in cells if cell]


def is_numeric(column: Sequence[str]) -> bool:
    present = [cell for cell in column if not is_missing(cell)]
    return bool(present) and 2 * sum(map(is_number, present)) >= len(present)


def is_ratings(column: Sequence[str]) -> bool:
    return is_numeric(column) or is_yes_or_no(column)


def is_label(cell: str) -> bool:
    return not is_missing(cell) and _LABEL.fullmatch(cell) is not None


def most(test: Callable[[str], object], column: Sequence[str]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in column) > len(column)


def is_prose(column: Sequence[str]) -> bool:
    return most(lambda cell: len(cell.split(None, 1)) > 1, column)


def is_short(column: Sequence[str]) -> bool:
    return most(lambda cell: len(cell.split(None, 3)) <= 3, column)


def is_sentences(column: Sequence[str]) -> bool:
    """As opposed to words, names or short phrases."""
    is_stopped = most(lambda cell: cell.endswith((".", "!", "?")), column)
    return is_prose(column) and (is_stopped or not is_short(column))


def is_codes(column: Sequence[str]) -> bool:
    """Ids such as p17, ann_lee or ann@example.org."""
    return most(_CODE.fullmatch, column)


def is_ids(column: Sequence[str]) -> bool:
    """Codes, times, or the like of Student 1 and Student 2, but not Pixel 6 and Boeing 747."""
    stems = [found[1].casefold() for found in map(_NUMBERED.fullmatch, column) if found]
    is_series = len(set(stems)) <= max(1, len(stems) // 2)
    patterns = (_CODE, _TIME, _NUMBERED) if is_series else (_CODE, _TIME)
    return most(lambda cell: any(it.fullmatch(cell) for it in patterns), column)


def is_names(column: Sequence[str]) -> bool:
    """Ann, or Ann Lee."""
    return is_short(column) and most(
        lambda cell: cell[-1].isalpha() and all(word[0].isupper() for word in cell.split()), column
    )


def is_categories(column: Sequence[str]) -> bool:
    """Single words, each of which recurs."""
    return not is_prose(column) and 0 < 2 * len(set(column)) <= len(column)


def may_be_row_numbers(column: Sequence[str]) -> bool:
    """Whole numbers that are padded with zeros, or rise, or in many rows never repeat."""
    if not all(cell.isdecimal() and len(cell) < 40 for cell in column):
        return False
    if any(len(cell) > 1 and cell.startswith("0") for cell in column):
        return True
    rising = all(int(x) < int(y) for x, y in pairwise(column))
    return (rising and len(column) > 2) or len(set(column)) == len(column) > 10
