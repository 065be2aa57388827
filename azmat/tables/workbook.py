"""The sheets of an xlsx workbook, as rows of text."""

import datetime
import re
import shutil
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any, BinaryIO

import openpyxl

from azmat.errors import AzmatError
from azmat.tables.columns import listing, matching
from azmat.tables.records import Record, Table, Typed

# How the format spells a control character.
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")
_PADDED = re.compile("00+")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    RuntimeError,  # an unknown compression method, or a password
    SyntaxError,
    TypeError,
    ValueError,
)


def sheet_tables(
    name: str, stream: BinaryIO, wanted: str | None, stack: ExitStack
) -> dict[str, Table]:
    """The sheet that is ``wanted``, by name or position, or else every visible one."""
    # A zip file is read from its end, which a pipe does not allow.
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    with _reading(name):
        if "xl/workbook.xml" not in zipfile.ZipFile(copy).namelist():
            raise AzmatError(f"{name}: a zip file, but not a workbook. Save it as xlsx or CSV.")
        values, formulas = (
            stack.enter_context(closing(openpyxl.load_workbook(copy, read_only=True, data_only=d)))
            for d in (True, False)
        )
    titles = [sheet.title for sheet in values.worksheets]
    if wanted is None:
        titles = [title for title in titles if values[title].sheet_state == "visible"]
    elif found := matching(titles, wanted):
        titles = [titles[found[0]]]
    elif wanted.isdecimal() and 1 <= int(wanted) <= len(titles):
        titles = [titles[int(wanted) - 1]]
    else:
        raise AzmatError(f"{name}: no sheet {wanted!r}; it has {listing(titles)}")
    places = {t: f"{name}, sheet {t!r}" if len(values.worksheets) > 1 else name for t in titles}
    return {t: Table(place, _records(place, values[t], formulas[t])) for t, place in places.items()}


def _records(name: str, values: Any, formulas: Any) -> Iterator[Record]:
    # The size that a sheet declares is often wrong, so measure it.
    values.reset_dimensions()
    formulas.reset_dimensions()
    width, has_formulas = 0, False
    with _reading(name):
        for row in formulas.iter_rows():
            width = max([width, *(cell.column for cell in row if cell.value is not None)])
            has_formulas = has_formulas or any(cell.data_type == "f" for cell in row)
    rows = values.iter_rows(max_col=width)
    typed = formulas.iter_rows(max_col=width) if has_formulas else None
    line = 0
    while width:
        line += 1
        with _reading(name):
            if (row := next(rows, None)) is None:
                return
            cells = [_cell(*both) for both in zip(row, next(typed) if typed else row, strict=True)]
        if (record := Record(line, cells)).filled:
            yield record


def _cell(cell: Any, typed: Any) -> str:
    value = cell.value
    if value is None:
        # A script saves text that starts with = as a formula, which then has no value.
        never_computed = cell.data_type == "n" and isinstance(typed.value, str)
        return typed.value if never_computed else ""
    if isinstance(value, str):
        return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value)
    if isinstance(value, bool):
        return Typed.of(str(value).upper(), value)
    if isinstance(value, int) and _PADDED.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))  # the id 7, shown as 007
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return Typed.of(str(value.date()), value.date())
    return Typed.of(f"{value:.15g}" if isinstance(value, float) else str(value), value)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        # openpyxl warns of styles and extensions, none of which change a value.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except AzmatError:
        raise
    except _DAMAGE as error:
        raise AzmatError(f"{name}: damaged xlsx file ({error})") from None
