"""Tell a file's format from its content, and open it as a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from azmat.errors import AzmatError
from azmat.pairs.columns import Columns, named_sentences
from azmat.pairs.decoding import decode_lines, display_name, open_bytes
from azmat.pairs.delimited import guess_delimiter, split_records
from azmat.pairs.json_rows import is_json, json_table
from azmat.pairs.partner import domain_in_name, gold_partner, with_gold
from azmat.pairs.records import HEAD_ROWS, Record, Table

_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"PAR1\x15": "a Parquet file",
    b"%PDF-": "a PDF file",
    b"{\\rtf": "a rich text file",
}
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*')
_BENCHMARK_ROW = re.compile(r"[\w-]+\t[^\t]+\t\d{4}\w*\t\d+\t[\d.,]*\t[^\t]*\t")
_BENCHMARK_HEADER = ("genre", "dataset", "year", "id", "score", "sentence1", "sentence2")
_SOURCES = ("source1", "source2")


def open_tables(path: Path | str, columns: Columns, stack: ExitStack) -> dict[str, Table]:
    """One table for each sheet that may hold the pairs; a text file has one, called ""."""
    name = display_name(path)
    start, stream = stack.enter_context(open_bytes(path))
    if start.startswith(b"PK\x03\x04"):
        from azmat.pairs.workbook import sheet_tables

        return sheet_tables(name, stream, columns.sheet, stack)
    for magic, kind in _UNREADABLE.items():
        if start.startswith(magic):
            raise AzmatError(f"{name}: is {kind}. Save it as xlsx, CSV, TSV or JSON Lines.")
    if columns.sheet is not None:
        raise AzmatError(f"{name}: has no sheets, since it is not an xlsx file")
    lines = _without_fence(decode_lines(start, stream, name, columns.encoding))
    head = list(islice(lines, HEAD_ROWS))
    if domain_in_name(Path(path)) and _is_plain(head, columns):
        return {"": _semeval_table(Path(path), head, chain(head, lines))}
    if is_json(head):
        return {"": json_table(name, head, chain(head, lines), stack)}
    if head and (hint := _SEPARATOR_HINT.fullmatch(head[0])):
        head[0], columns = "\n", replace(columns, delimiter=columns.delimiter or hint[1])
    return {"": _delimited_table(name, head, chain(head, lines), columns)}


def _is_plain(head: Sequence[str], columns: Columns) -> bool:
    """Whether a file that is named like SemEval's is laid out like them too."""
    if columns.header or columns.delimiter not in (None, "\t") or not head:
        return False
    return any("\t" in line for line in head) and not named_sentences(head[0].split("\t"))


def _delimited_table(
    name: str, head: Sequence[str], lines: Iterable[str], columns: Columns
) -> Table:
    delimiter = columns.delimiter or guess_delimiter(head, columns)
    filled = [line for line in head if line.strip()]
    if delimiter == "\t" and filled and not columns.header and _BENCHMARK_ROW.match(filled[0]):
        records = split_records(lines, head, "\t", quoting=False)
        return Table(name, records, "\t", [*_BENCHMARK_HEADER, *_SOURCES])
    return Table(name, split_records(lines, head, delimiter), delimiter)


def _semeval_table(path: Path, head: Sequence[str], lines: Iterable[str]) -> Table:
    # From 2016 on, each line also names its sentences' sources.
    sourced = 2 * sum(line.count("\t") == 3 for line in head) > len(head)
    header = ["sentence1", "sentence2", *(_SOURCES if sourced else ())]
    if (partner := gold_partner(path)) is None:
        return Table(str(path), split_records(lines, head, "\t", quoting=False), "\t", header)

    def records() -> Iterator[Record]:
        for number, line, rating in with_gold(lines, path, partner):
            cells = line.rstrip("\r\n").split("\t")
            cells += [""] * (len(header) - len(cells))
            surplus = "\t".join(cells[len(header) :]).strip()
            problem = f"has {len(cells)} cells, not {len(header)}" if surplus else ""
            last = "\t".join(filter(None, [cells[len(header) - 1], surplus]))
            yield Record(number, [*cells[: len(header) - 1], last, rating], problem)

    return Table(str(path), records(), "\t", [*header, "gold"])


def _without_fence(lines: Iterator[str]) -> Iterator[str]:
    """Blank the ``` lines around a table that was copied from Markdown."""
    fenced = False
    for number, line in enumerate(lines):
        fenced = fenced or (number == 0 and re.fullmatch(r"```\w*\s*", line) is not None)
        yield "\n" if fenced and (number == 0 or line.strip() == "```") else line
