"""The sheets of an xlsx workbook as rows of text, and rows as a workbook. Text stays text."""

import datetime
import io
import re
import shutil
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain, pairwise
from typing import IO, Any, BinaryIO

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.read_only import ReadOnlyCell

from azmat.errors import AzmatError
from azmat.limits import MAX_LINE, MB, check_unpacked
from azmat.tables.columns import listing, matching
from azmat.tables.records import Cell, Record, Table, Typed, in_proportion, value_of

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


def sheet_tables(
    name: str, stream: BinaryIO, wanted: str | None, stack: ExitStack
) -> dict[str, Table]:
    """The sheet that is ``wanted``, by name or position, or else every visible one."""
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    size = stream.seek(0, io.SEEK_END)
    with _reading(name):
        with zipfile.ZipFile(stream) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise AzmatError(f"{name}: a zip file, but not a workbook. Save it as xlsx or CSV.")
            # Parsed XML takes many times its size, so less is allowed than in other formats.
            check_unpacked(name, sum(part.file_size for part in archive.infolist()), size, 20 * MB)
            _repack(name, archive, copy, max(_TAGS, _TAGS_PER_BYTE * size))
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
    return {
        t: Table(place, in_proportion(place, _records(place, values[t], formulas[t]), size))
        for t, place in places.items()
    }


def _repack(name: str, archive: zipfile.ZipFile, copy: IO[bytes], most_tags: int) -> None:
    tags = 0
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as repacked:
        for member in dict.fromkeys(archive.namelist()):
            with (
                archive.open(member) as source,
                repacked.open(member, "w", force_zip64=True) as out,
            ):
                if not member.endswith((".xml", ".rels")):
                    shutil.copyfileobj(source, out)
                    continue
                for block in _xml(name, source):
                    if (tags := tags + block.count(b"<")) > most_tags:
                        raise AzmatError(
                            f"{name}: has over {most_tags:,} XML tags, the limit for its size"
                        )
                    out.write(block)


def _xml(name: str, source: IO[bytes]) -> Iterator[bytes]:
    """In blocks that end before a tag, so that nothing to be replaced is cut in two."""
    rest = b""
    while block := source.read(MB):
        whole, tag, last = (rest + block).rpartition(b"<")
        if len(rest := tag + last) > MAX_LINE:
            raise AzmatError(f"{name}: has a cell of over {MAX_LINE // MB} MB, which is the limit")
        yield _replaced(whole)
    yield _replaced(rest)


def _replaced(xml: bytes) -> bytes:
    for old, new in _FOR_OPENPYXL.items():
        xml = xml.replace(old, new)
    return xml


def _records(name: str, values: Any, formulas: Any) -> Iterator[Record]:
    used, has_formulas = {0}, False
    for _, row in _rows(name, formulas):
        used.update(cell.column for cell in row if cell.value is not None)
        has_formulas = has_formulas or any(cell.data_type == "f" for cell in row)
    # Empty columns keep their places, so that a position is the one that the user sees.
    kept = (
        range(before + 1 if column - before <= _WIDEST_GAP else column, column + 1)
        for before, column in pairwise(sorted(used))
    )
    places = {column: at for at, column in enumerate(chain.from_iterable(kept))}
    typed = _rows(name, formulas) if has_formulas else None
    for line, row in _rows(name, values):
        cells, as_typed = [""] * len(places), next(typed)[1] if typed else row
        with _reading(name):
            texts = {
                places[cell.column]: _cell(cell, raw)
                for cell, raw in zip(row, as_typed, strict=True)
                if raw.value is not None
            }
        if any(map(str.strip, texts.values())):
            for at, text in texts.items():
                cells[at] = text
            yield Record(line, cells)


def _rows(name: str, sheet: Any) -> Iterator[tuple[int, Any]]:
    """The rows that the file holds, with only the cells that it holds."""
    sheet.reset_dimensions()  # The size that a sheet declares is often wrong.
    # openpyxl would pad each row out to its last cell, even an empty one in column XFD.
    sheet._get_row = lambda cells, *_: [ReadOnlyCell(sheet, **cell) for cell in cells]
    numbered = enumerate(sheet.iter_rows(), 1)
    while True:
        with _reading(name):
            line, row = next(((n, row) for n, row in numbered if row or n > SHEET_ROWS), (0, None))
        if line > SHEET_ROWS:
            raise AzmatError(f"{name}: goes beyond row {SHEET_ROWS:,}, the last of an xlsx sheet")
        if not row:
            return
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
def _reading(name: str) -> Iterator[None]:
    try:
        # openpyxl warns of styles and extensions, none of which change a value.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except AzmatError:
        raise
    except (*_DAMAGE, *_NONSENSE) as error:
        raise AzmatError(f"{name}: damaged xlsx file ({error})") from None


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
        with suppress(OSError):
            sheet.close()
        raise
    # If the disk is full, a zip file that is left open complains again as it is collected.
    sheet.close()
    book.save(packed := io.BytesIO())
    stream.write(packed.getbuffer())
