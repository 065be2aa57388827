"""Tell a file's format from its content, and open it as a table."""

import re
import shutil
import tempfile
from codecs import BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import BinaryIO

from azmat.errors import AzmatError
from azmat.tables.columns import LIST_NAMES, OTHER_NAMES, Columns, name_key, named_sentences
from azmat.tables.decoding import decode_lines, display_name, open_bytes
from azmat.tables.delimited import Dialect, guess_delimiter
from azmat.tables.json_rows import is_array, is_json, json_table
from azmat.tables.partner import domain_in_name, gold_partner, with_gold
from azmat.tables.records import HEAD_ROWS, Record, Table

_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"ARROW1\0": "an Arrow file",
    b"%PDF-": "a PDF file",
    b"{\\rtf": "a rich text file",
}
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*')


def open_tables(
    path: Path | str, columns: Columns, stack: ExitStack, is_list: bool = False
) -> dict[str, Table]:
    """One table for each sheet that may hold the pairs; a text file has one, called ""."""
    name = display_name(path)
    start, stream = stack.enter_context(open_bytes(path))
    if start.startswith(b"PK\x03\x04"):
        from azmat.tables.workbook import sheet_tables

        return sheet_tables(name, _seekable(stream, stack), columns.sheet, stack)
    for magic, kind in _UNREADABLE.items():
        if start.startswith(magic):
            raise AzmatError(f"{name}: is {kind}. Save it as xlsx, CSV, JSON Lines or Parquet.")
    if columns.sheet is not None:
        raise AzmatError(f"{name}: has no sheets, since it is not an xlsx file")
    if start.startswith(b"PAR1\x15"):
        from azmat.tables.parquet import parquet_table

        return {"": parquet_table(name, _seekable(stream, stack))}
    suffix = text_suffix(path)
    # Only its name tells a list of JSON strings from a pair, or from text in quotes.
    of_texts = is_list and suffix in (".json", ".jsonl", ".ndjson")
    # A script writes a whole JSON array on one line.
    any_length = is_array([start.decode("utf-8-sig", "replace")], of_texts)
    lines = _without_fence(decode_lines(stream, name, columns.encoding, any_length))
    head = list(islice(lines, HEAD_ROWS))
    if of_texts or is_json(head):
        return {"": json_table(name, head, chain(head, lines), stack, of_texts)}
    if head and (hint := _SEPARATOR_HINT.fullmatch(head[0])):
        head[0], columns = "\n", replace(columns, delimiter=columns.delimiter or hint[1])
    rest = chain(head, lines)
    if is_list and _is_plain_text(suffix, head, columns):
        return {"": Table(name, _one_a_line(start, head, rest), "\t", has_cells=False)}
    delimiter = columns.delimiter or guess_delimiter(head, columns)
    if is_list and not columns.delimiter and not _separates(delimiter, head):
        delimiter = ","  # One column, which spreadsheets quote as they do any CSV.
    if domain_in_name(Path(path)):
        return {"": _semeval(Path(path), head, rest, delimiter)}
    return {"": Table(name, Dialect(head, delimiter).records(rest), delimiter)}


def _one_a_line(start: bytes, head: list[str], lines: Iterator[str]) -> Iterable[Record]:
    """Quotes are text, unless a spreadsheet saved the column: as UTF-16, or with LF inside CRLF."""
    text, whole = "".join(head), head[:]
    while len(head) == HEAD_ROWS and "".join(whole).count('"') % 2:
        whole.pop()  # The first lines may end inside a cell.
    dialect = Dialect(whole, "\t", quoting=True)
    is_saved = start.startswith(BOM_UTF16_LE) or ("\r\n" in text and re.search("[^\r]\n", text))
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


def text_suffix(path: Path | str) -> str:
    """Of a.CSV.gz, it is .csv."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


def _seekable(stream: BinaryIO, stack: ExitStack) -> BinaryIO:
    """Zip and Parquet files are read from their end, which a pipe does not allow."""
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    return copy


def _separates(delimiter: str, head: list[str]) -> bool:
    found = [delimiter in line for line in head if line.strip()]
    return any(found[:1]) or 2 * sum(found) > len(found)


def _is_plain_text(suffix: str, head: list[str], columns: Columns) -> bool:
    """Whether a list has one sentence a line, so that its commas and quotes are the sentences'."""
    if columns.delimiter or columns.text or columns.references:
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
    is_usual = are_short and keys & (LIST_NAMES | OTHER_NAMES)
    return len(names) > 1 and bool(is_usual or keys & {"timestamp", "responseid"})


def _rated(line: int, cells: list[str], rating: str, width: int) -> Record:
    """One of SemEval's lines, with its rating from the partner file as a last cell."""
    last, *surplus = cells[width - 1 :] or [""]
    problem = f"has {len(cells)} cells, not {width}" if "".join(surplus).strip() else ""
    last = "\t".join([last, *surplus]) if problem else last
    return Record(line, [*(cells + [""] * width)[: width - 1], last, rating], problem)


def _without_fence(lines: Iterator[str]) -> Iterator[str]:
    """Blank the ``` lines around a table that was copied from Markdown."""
    fenced = False
    for number, line in enumerate(lines):
        fenced = fenced or (number == 0 and re.fullmatch(r"```\w*\s*", line) is not None)
        yield "\n" if fenced and (number == 0 or line.strip() == "```") else line
