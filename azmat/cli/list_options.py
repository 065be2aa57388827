"""What `azmat matrix` and `azmat match` share: one list or two, and how they are read."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from azmat.catalog import DEFAULT_MODEL
from azmat.cli.model_options import add_model_options, add_workers_option
from azmat.cli.table_options import add_table_options, columns_from
from azmat.errors import AzmatError
from azmat.limits import MAX_LIST_ROWS
from azmat.tables.columns import Columns
from azmat.tables.problems import rows_have, tell

if TYPE_CHECKING:
    from azmat.tables.reader import PairFile, Row
    from azmat.tasks.lists.sentences import SentenceList

MOST_ROWS_NAMED = 10
_FOR_SECOND_FILE = ("column2", "sheet2", "label2", "group2")


class Listed(NamedTuple):
    table: "PairFile"
    rows: list["Row"]
    sentences: "SentenceList"

    @property
    def own_columns(self) -> list[int]:
        """All but the sentences."""
        return [at for at in range(len(self.table.header)) if at not in self.table.layout.texts]


def add_list_options(
    parser: argparse.ArgumentParser, second: str, formats: tuple[str, ...]
) -> argparse._ArgumentGroup:
    """``second`` is what to call the second list. Returns the group of flags for reading."""
    text = "one sentence a line, or a table with a column of them (default: stdin)"
    parser.add_argument("file", metavar="FILE", nargs="?", default="-", help=text)
    parser.add_argument("file2", metavar=second, nargs="?", help="default: the list itself")
    parser.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    parser.add_argument(
        "--format", choices=formats, help="of the output (default: by OUT's suffix, or csv)"
    )
    add_model_options(parser)
    add_workers_option(parser)
    group = add_table_options(parser, ratings=False, pairs=False)
    group.add_argument("--column", metavar="COLUMN", help="the sentences, if it is not clear")
    group.add_argument("--column2", metavar="COLUMN", help=f"those of {second}, if it differs")
    group.add_argument("--sheet2", metavar="SHEET", help=f"the sheet of {second}, if it differs")
    return group


def lists_from(args: argparse.Namespace) -> tuple[Listed, Listed]:
    """Without a second file, both are the very same."""
    from azmat.runtime.locate import find_model
    from azmat.tables.writer import refuse_overwrite

    files = [args.file] if args.file2 is None else [args.file, args.file2]
    if files.count("-") > 1:
        raise AzmatError("only one file can come from standard input")
    if "-" in files and sys.stdin.isatty():
        raise AzmatError("name a file of sentences, or pipe one in")
    if args.file2 is None and any(vars(args).get(flag) for flag in _FOR_SECOND_FILE):
        raise AzmatError("a flag that ends in 2 is for a second file; name one, even the same")
    for source in filter(None, (*files, find_model(args.model or DEFAULT_MODEL))):
        refuse_overwrite(args.output and Path(args.output), source)
    first = _read(args.file, columns_from(args))
    return first, first if args.file2 is None else _read(args.file2, _second_columns(args))


def report(listed: Listed, notes: Sequence[str], heading: str) -> None:
    """Name the first rows that have a note, where the output has no place for one."""
    places = zip(listed.rows, notes, strict=True)
    if noted := [f"{listed.table.name}, line {row.line}: {note}" for row, note in places if note]:
        more = len(noted) - MOST_ROWS_NAMED
        shown = noted[:MOST_ROWS_NAMED] + [f"and {more:,} more"] * (more > 0)
        tell(f"{rows_have(len(noted))} {heading}:", *shown)


def _second_columns(args: argparse.Namespace) -> Columns:
    """--column and --sheet hold for both files, unless the second is of a kind that has none."""
    from azmat.tables.decoding import text_suffix

    suffix = text_suffix(args.file2)
    text = args.column2 or (None if suffix == ".txt" else args.column)
    sheet = args.sheet2 or (args.sheet if suffix in (".xlsx", ".xlsm") else None)
    return replace(columns_from(args), text=text, sheet=sheet)


def _read(path: str, columns: Columns) -> Listed:
    from azmat.tables.lists import open_list
    from azmat.tasks.lists.sentences import SentenceList

    with open_list(path, columns) as table:
        rows = list(islice(table, MAX_LIST_ROWS + 1))
    if len(rows) > MAX_LIST_ROWS:
        raise AzmatError(f"{table.name}: has over {MAX_LIST_ROWS:,} rows, the limit. Split it.")
    if not rows:
        raise AzmatError(f"{table.name}: has no sentences")
    tell(table.layout.guess)
    given = [table.given(row)[-1] for row in rows]
    texts, problems = [row.a for row in rows], [row.problem for row in rows]
    return Listed(table, rows, SentenceList(given, texts, problems))
