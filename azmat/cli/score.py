"""azmat score: a file's own rows, each with a score and a note, and on request what differs."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING

from azmat.cli.model_options import add_model_options, add_workers_option, model_from
from azmat.cli.reference_options import add_reference_options, references_from
from azmat.cli.table_options import add_table_options, columns_from
from azmat.errors import AzmatError

if TYPE_CHECKING:
    from azmat.tables.reader import PairFile, Row
    from azmat.tasks.mark.references import Marked, Response

    Write = Callable[[Row, Marked], None]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", default="-", help="default: stdin")
    parser.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    parser.add_argument(
        "--format",
        choices=("csv", "tsv", "jsonl", "xlsx", "parquet", "html"),
        help="of the output (default: by OUT's suffix, or csv); html is a page, with --explain",
    )
    parser.add_argument(
        "--explain",
        action="store_true",
        help="add what is missing, added, changed and in conflict, and how much is covered",
    )
    add_model_options(parser)
    add_workers_option(parser)
    add_reference_options(parser)
    add_table_options(parser, ratings=False)


def run(args: argparse.Namespace) -> None:
    from azmat.progress import progress_bar
    from azmat.runtime.locate import find_model
    from azmat.tables.problems import rows_have, tell
    from azmat.tables.writer import refuse_overwrite
    from azmat.tasks.mark.references import mark

    if args.file == "-" and sys.stdin.isatty():
        raise AzmatError("name a file of sentence pairs, or pipe one in")
    references, ideas = references_from(args)
    if args.output:
        for source in (find_model(args.model or "static"), *args.references, *args.ideas):
            if source:
                refuse_overwrite(Path(args.output), source)
    is_list = bool(references or ideas or args.reference_column)
    suffix = Path(args.output or "").suffix.lower()
    is_page = args.format == "html" or (not args.format and suffix in (".html", ".htm"))
    total = None
    if args.file != "-" and Path(args.file).is_file():
        # A first pass sizes the progress bar, and finds a damaged file before any work is done.
        with _open(args, is_list) as table:
            total = sum(1 for _ in table)

    with ExitStack() as stack:
        table = stack.enter_context(_open(args, is_list))
        tell(table.layout.guess)
        model = model_from(args)
        if explain := args.explain or is_page or bool(ideas):
            model._explainer()  # One that cannot explain is refused before anything is written.
        several = len(references) + len(args.reference_column) > 1
        write = stack.enter_context(
            _page(args, table, model.name, ideas)
            if is_page
            else _table(args, table, several, ideas)
        )
        rows, ahead = tee(table)
        responses = (_response(table, row, references or ideas) for row in ahead)
        results = stack.enter_context(closing(mark(model, responses, explain, args.workers)))
        on_screen = args.output in (None, "-") and sys.stdout.isatty()
        counted = progress_bar(results, "Scoring", total, shown=not on_screen)
        unscored = 0
        for row, marked in zip(rows, counted, strict=True):
            unscored += marked.best.score is None
            write(row, marked)
    if unscored:
        why = "the page" if is_page else "the column azmat_note"
        tell(f"{rows_have(unscored)} no score; {why} says why")


def _open(args: argparse.Namespace, is_list: bool) -> AbstractContextManager["PairFile"]:
    from azmat.tables.lists import open_list
    from azmat.tables.reader import open_pairs

    return (open_list if is_list else open_pairs)(args.file, columns_from(args))


def _response(table: "PairFile", row: "Row", shared: list[str]) -> "Response":
    from azmat.tasks.mark.references import Response

    *own, text = table.given(row)
    return Response([*own, *shared], text, row.problem)


@contextmanager
def _table(
    args: argparse.Namespace, table: "PairFile", several: bool, ideas: list[str]
) -> Iterator["Write"]:
    from azmat.tables.writer import choose_format, open_writer
    from azmat.views.columns import AddedColumns

    format = choose_format(args.output, args.format)
    added = AddedColumns(args.explain, format == "jsonl", several, len(ideas))
    with open_writer(args.output, format, [*table.header, *added.header], table) as writer:
        yield lambda row, marked: writer.write([*row.cells, *added.cells(marked)])


@contextmanager
def _page(
    args: argparse.Namespace, table: "PairFile", model: str, ideas: list[str]
) -> Iterator["Write"]:
    from azmat.tables.writer import open_text
    from azmat.views.rows_page import rows_page

    own = [at for at in range(len(table.header)) if at not in table.layout.texts]
    rows: list[tuple[list[str], Marked]] = []
    with open_text(args.output, table) as stream:
        yield lambda row, marked: rows.append(([row.cells[at] for at in own], marked))
        header = [table.header[at] for at in own]
        stream.write(rows_page(Path(table.name).name, model, header, rows, ideas))
