"""Rows written as an xlsx workbook, in which text stays the same text."""

import datetime
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from azmat.errors import AzmatError
from azmat.tables.records import Cell, value_of
from azmat.tables.workbook import SHEET_COLUMNS, SHEET_ROWS

_CELL_CHARACTERS = 32_767
# What XML cannot hold, and an underscore that Excel would take for the start of an escape.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_NATIVE = (type(None), int, float, datetime.date, datetime.time, datetime.timedelta)


@contextmanager
def xlsx_rows(stream: IO[bytes]) -> Iterator[Callable[[Sequence[Cell]], None]]:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("pairs")
    sheet.freeze_panes = "A2"
    rows = 0

    def entry(cell: Cell) -> Any:
        value = value_of(cell)
        # A spreadsheet keeps 15 digits, so a longer id goes in as text.
        inexact = isinstance(value, int | float) and not abs(value) < 1e15
        zoned = getattr(value, "tzinfo", None) is not None
        if isinstance(value, _NATIVE) and not (inexact or zoned):
            return value
        text = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", str(cell))
        if len(text) > _CELL_CHARACTERS:
            raise AzmatError(
                f"row {rows} has a cell of {len(text)} characters, and xlsx holds "
                f"{_CELL_CHARACTERS}. Write CSV instead."
            )
        typed = WriteOnlyCell(sheet, text)
        typed.data_type = "s"  # or openpyxl takes =1+1 for a formula and #N/A for an error
        return typed if text else None

    def write(cells: Sequence[Cell]) -> None:
        nonlocal rows
        if (rows := rows + 1) > SHEET_ROWS:
            raise AzmatError(f"an xlsx sheet holds {SHEET_ROWS} rows. Write CSV instead.")
        if len(cells) > SHEET_COLUMNS:
            raise AzmatError(
                f"the output has {len(cells):,} columns, and an xlsx sheet holds "
                f"{SHEET_COLUMNS:,}. Write CSV instead."
            )
        sheet.append([entry(cell) for cell in cells])

    try:
        yield write
    except BaseException:
        sheet.close()
        raise
    book.save(stream)
