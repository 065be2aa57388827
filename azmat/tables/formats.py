"""Tell a file's format from its content, and open it as a table."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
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
            raise AzmatError(
                f"{name}: is {kind}. Save it as xlsx, CSV, TSV, JSON Lines or Parquet."
            )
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
    if is_list and _is_plain_text(suffix, head, columns):
        cells = (Record(n, [line.rstrip("\r\n")]) for n, line in enumerate(chain(head, lines), 1))
        return {"": Table(name, (it for it in cells if it.filled), has_cells=False)}
    delimiter = columns.delimiter or guess_delimiter(head, columns)
    if is_list and not columns.delimiter and not _separates(delimiter, head):
        delimiter = ","  # One column, which spreadsheets quote as they do any CSV.
    # SemEval's files have no quoting: their sentences must be the ones that the pipeline reads.
    semeval = delimiter == "\t" and bool(domain_in_name(Path(path)))
    all_quoted = all('"\t"' in line for line in head if line.strip())
    dialect = Dialect(head, delimiter, quoting=not semeval or all_quoted)
    # From 2016 on, each of SemEval's lines also names the sources of its two sentences.
    sourced = 2 * sum(line.count("\t") == 3 for line in head) > len(head)
    header = ["sentence1", "sentence2", *(("source1", "source2") if sourced else ())]
    records: Iterator[Record]
    if partner := gold_partner(Path(path)):
        rows = with_gold(chain(head, lines), Path(path), partner)
        records = (_rated(n, dialect.cells(line), gold, len(header)) for n, line, gold in rows)
        return {"": Table(name, records, delimiter, [*header, "gold"])}
    known = semeval and sourced and not named_sentences(dialect.cells(head[0]))
    records = dialect.records(chain(head, lines))
    return {"": Table(name, records, delimiter, header if known else None)}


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
    if suffix in (".csv", ".tsv") or 2 * sum("\t" in it for it in lines) > len(lines):
        return False
    # A table that is piped in has no name to go by, but it has a header.
    names = re.split("[,;]", lines[0], maxsplit=HEAD_ROWS) if lines else []
    is_header = len(names) > 1 and all(len(it.split()) < 3 for it in names)
    return not (is_header and any(name_key(it) in LIST_NAMES | OTHER_NAMES for it in names))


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
