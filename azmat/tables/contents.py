"""What a column holds, judged from its first cells."""

from collections.abc import Sequence
from itertools import pairwise

from azmat.tables.numbers import is_missing, is_number
from azmat.tables.records import Record


def column_of(records: Sequence[Record], index: int) -> list[str]:
    """The column's cells that are not blank."""
    cells = (record.cells[index].strip() for record in records if index < len(record.cells))
    return [cell for cell in cells if cell]


def is_numeric(column: Sequence[str]) -> bool:
    present = [cell for cell in column if not is_missing(cell)]
    return bool(present) and 2 * sum(map(is_number, present)) >= len(present)


def is_prose(column: Sequence[str]) -> bool:
    return 2 * sum(len(cell.split()) > 1 for cell in column) > len(column)


def is_codes(column: Sequence[str]) -> bool:
    """Ids such as p17."""
    return bool(column) and all(" " not in cell and any(map(str.isdigit, cell)) for cell in column)


def may_be_ids(column: Sequence[str]) -> bool:
    """Whole numbers that are padded with zeros, or rise, or in many rows never repeat."""
    if not all(cell.isdecimal() and len(cell) < 40 for cell in column):
        return False
    if any(len(cell) > 1 and cell.startswith("0") for cell in column):
        return True
    rising = all(int(x) < int(y) for x, y in pairwise(column))
    return (rising and len(column) > 2) or len(set(column)) == len(column) > 10
