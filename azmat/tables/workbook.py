"""The sheets of an xlsx workbook as rows of text, and rows as a workbook. Text stays text."""

import datetime
import io
import re
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import pairwise
from typing import IO, Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.read_only import ReadOnlyCell

from azmat.errors import AzmatError
from azmat.limits import MAX_LINE, MB, check_unpacked
from azmat.tables import records
from azmat.tables.columns import find_column
from azmat.tables.records import Cell, Fitness, Record, Table, Typed, damaged, value_of

SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384
# A wider run of empty columns lies between the table and some stray note.
_WIDEST_GAP = 100
# A tag of four bytes takes hundreds once parsed.
_TAGS, _TAGS_PER_BYTE = 500_000, 10
# How the format spells a control character, and an underscore that would be taken for such.
_ESCAPE = re.compile(r"_x((?i:00[01][0-9A-F]|005F|FFF[EF]))_")
_STRICT, _USUAL = b'="http://purl.oclc.org/ooxml/', b'="http://schemas.openxmlformats.org/'
_FOR_OPENPYXL = {
    # Strict Open XML has namespaces of its own, in which openpyxl finds nothing.
    _STRICT + b"spreadsheetml/main": _USUAL + b"spreadsheetml/2006/main",
    _STRICT + b"officeDocument/relationships": _USUAL + b"officeDocument/2006/relationships",
    # In capitals openpyxl would undo this escape, and what it guards would be unescaped here.
    b"_x005F_": b"_x005f_",
}
_CELL_CHARACTERS = 32_767
# What XML cannot hold, and an underscore that Excel would take for the start of an escape.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_NATIVE = (type(None), int, float, datetime.date, datetime.time, datetime.timedelta)
_PADDED = re.compile("00+")
# RuntimeError is an unknown compression method, or a password.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_NONSENSE = (LookupError, OverflowError, SyntaxError, TypeError, ValueError)
# openpyxl warns of styles and extensions, none of which change a value.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def sheet_table(
    name: str, stream: IO[bytes], wanted: str | None, fitness: Fitness, stack: ExitStack
) -> Table:
    """The sheet that is ``wanted``, by name or position, or else the fittest visible one."""
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    size = stream.seek(0, io.SEEK_END)
    with damaged(name, "xlsx", _DAMAGE + _NONSENSE):
        with zipfile.ZipFile(stream) as archive:
            _repack(name, archive, size, copy)
        books = (openpyxl.load_workbook(copy, read_only=True, data_only=d) for d in (True, False))
        values, formulas = map(stack.enter_context, map(closing, books))
    titles, tables = [sheet.title for sheet in values.worksheets], {}
    if wanted is not None:
        chosen = [titles[find_column(titles, wanted, name, "sheet")]]
    elif not (chosen := [title for title in titles if values[title].sheet_state == "visible"]):
        raise AzmatError(f"{name}: has no visible sheet")
    for title in chosen:
        place = f"{name}, sheet {title!r}" if len(titles) > 1 else name
        rows = _records(place, values[title], formulas[title])
        tables[title] = Table(place, records.in_proportion(place, rows, size))
    fits = {title: fitness(table) for title, table in tables.items()}
    best = [title for title in tables if fits[title] == max(fits.values())]
    if len(best) > 1 and fits[best[0]]:
        shown = ", ".join(map(repr, best))
        raise AzmatError(f"{name}: several sheets could be meant ({shown}). Choose with --sheet.")
    # If none is fit, the fullest is blamed.
    return max((tables[title] for title in best), key=lambda table: len(table.head))


def _repack(name: str, archive: zipfile.ZipFile, size: int, copy: IO[bytes]) -> None:
    """A copy that is within the limits, and spelled as openpyxl needs."""
    if "xl/workbook.xml" not in archive.namelist():
        raise AzmatError(f"{name}: a zip file, but not a workbook. Save it as xlsx or CSV.")
    # Parsed XML takes many times its size, so less is allowed than in other formats.
    check_unpacked(name, sum(part.file_size for part in archive.infolist()), size, 20 * MB)
    tags, limit = 0, max(_TAGS, _TAGS_PER_BYTE * size)
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as repacked:
        for member in dict.fromkeys(archive.namelist()):
            with archive.open(member) as source:
                content = source.read(archive.getinfo(member).file_size)
            if member.endswith((".xml", ".rels")):
                if (tags := tags + content.count(b"<")) > limit:
                    raise AzmatError(f"{name}: has over {limit:,} XML tags, the limit for its size")
                if re.search(b"<[^<]{%d}" % MAX_LINE, content):
                    raise AzmatError(f"{name}: has a cell of over {MAX_LINE // MB} MB, the limit")
                for old, new in _FOR_OPENPYXL.items():
                    content = content.replace(old, new)
            repacked.writestr(member, content)


def _records(name: str, values: Any, formulas: Any) -> Iterator[Record]:
    with damaged(name, "xlsx", _DAMAGE + _NONSENSE):
        used, has_formulas = {0}, False
        for _, row in _rows(name, formulas):
            used.update(cell.column for cell in row if cell.value is not None)
            has_formulas = has_formulas or any(cell.data_type == "f" for cell in row)
        # Empty columns keep their places, so that a position is the one that the user sees.
        columns: list[int] = []
        for before, column in pairwise(sorted(used)):
            columns += range(before + 1 if column - before <= _WIDEST_GAP else column, column + 1)
        typed = _rows(name, formulas) if has_formulas else None
        for line, row in _rows(name, values):
            both = zip(row, next(typed)[1] if typed else row, strict=True)
            texts = {cell.column: _cell(cell, raw) for cell, raw in both if raw.value is not None}
            if any(map(str.strip, texts.values())):
                yield Record(line, [texts.get(column, "") for column in columns])


def _rows(name: str, sheet: Any) -> Iterator[tuple[int, Any]]:
    """The rows that the file holds, with only the cells that it holds."""
    sheet.reset_dimensions()  # The size that a sheet declares is often wrong.
    # openpyxl would pad each row out to its last cell, even an empty one in column XFD.
    sheet._get_row = lambda cells, *_: [ReadOnlyCell(sheet, **cell) for cell in cells]
    for line, row in enumerate(sheet.iter_rows(), 1):
        if line > SHEET_ROWS:
            raise AzmatError(f"{name}: goes beyond row {SHEET_ROWS:,}, the last of an xlsx sheet")
        if row:
            yield line, row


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
def xlsx_rows(stream: IO[bytes]) -> Iterator[Callable[[Sequence[Cell]], None]]:
    book = openpyxl.Workbook(write_only=True)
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
        _check_room(len(text), _CELL_CHARACTERS, f"row {rows} has a cell of {len(text)} characters")
        typed = WriteOnlyCell(sheet, text)
        typed.data_type = "s"  # or openpyxl takes =1+1 for a formula and #N/A for an error
        return typed if text else None

    def write(cells: Sequence[Cell]) -> None:
        nonlocal rows
        rows += 1
        _check_room(rows, SHEET_ROWS, "the output has too many rows")
        _check_room(len(cells), SHEET_COLUMNS, f"the output has {len(cells):,} columns")
        sheet.append([entry(cell) for cell in cells])

    try:
        yield write
    except BaseException:
        with suppress(OSError):
            sheet.close()
        raise
    # If the disk is full, a zip file that is left open complains again as it is collected.
    sheet.close()
    book.save(packed := io.BytesIO())
    stream.write(packed.getbuffer())


def _check_room(count: int, limit: int, cause: str) -> None:
    if count > limit:
        raise AzmatError(f"{cause}, and xlsx holds {limit:,}. Write CSV instead.")
