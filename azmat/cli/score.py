"""azmat score: a file's own rows, each with a score and a note, and on request what differs."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING

from azmat.cli import mark
from azmat.cli.model_options import add_model_options, add_workers_option, model_from
from azmat.cli.reference_options import (
    add_list_options,
    add_output_options,
    is_page,
    references_from,
)
from azmat.cli.table_options import add_table_options, columns_from
from azmat.errors import AzmatError

if TYPE_CHECKING:
    from azmat.tables.reader import PairFile, Row
    from azmat.tasks.mark.references import Compared, Response

    Write = Callable[[Row, Compared], object]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_options(parser, "with --explain")
    parser.add_argument(
        "--explain",
        action="store_true",
        help="add what is missing, added, changed and in conflict, and how much is covered",
    )
    parser.add_argument(
        "--unclipped", action="store_true", help="let scores leave the scale, so that none tie at 0"
    )
    add_model_options(parser)
    add_workers_option(parser)
    add_list_options(parser, "Each is sentence B, against its best reference.").add_argument(
        "--reference-column", metavar="COLUMN", action="append", help="each row's own; may repeat"
    )
    add_table_options(parser, ratings=False)


def run(args: argparse.Namespace) -> None:
    from azmat.progress import progress_bar
    from azmat.runtime.waiting import announce
    from azmat.tables.problems import rows_have, tell
    from azmat.tasks.mark.references import score_responses

    if args.idea or args.ideas:
        if args.unclipped:
            raise AzmatError("--unclipped is for scores, and ideas get probabilities")
        untaught = {"accuracy": 0.9, "cache": False, "question": "", "label": []}
        return mark.run(argparse.Namespace(**vars(args), **untaught, key=None, by=None, marks=None))
    references, _ = references_from(args)
    own = args.reference_column or []
    is_list = bool(references or own)
    total = None
    if args.file != "-" and Path(args.file).is_file():
        # A first pass sizes the progress bar, and finds a damaged file before any work is done.
        with _open(args, is_list) as table:
            total = sum(1 for _ in table)

    with ExitStack() as stack:
        table = stack.enter_context(_open(args, is_list))
        tell(table.layout.guess)
        model = model_from(args)
        if explain := args.explain or is_page(args):
            model._explainer()  # One that cannot explain is refused before anything is written.
        announce(model._file, (total or 0) * max(len(references) + len(own), 1))
        several = len(references) + len(own) > 1
        write = stack.enter_context(
            _page(args, table, model.name, is_list)
            if is_page(args)
            else _table(args, table, several)
        )
        rows, ahead = tee(table)
        responses = (_response(table, row, references) for row in ahead)
        results = score_responses(model, responses, explain, args.workers, args.unclipped)
        stack.enter_context(closing(results))
        on_screen = args.output in (None, "-") and sys.stdout.isatty()
        counted = progress_bar(results, "Scoring", total, shown=not on_screen)
        unscored = 0
        for row, compared in zip(rows, counted, strict=True):
            unscored += compared.best.score is None
            write(row, compared)
    if unscored:
        why = "the page" if is_page(args) else "the column azmat_note"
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
def _table(args: argparse.Namespace, table: "PairFile", several: bool) -> Iterator["Write"]:
    from azmat.tables.writer import choose_format, open_writer
    from azmat.views.columns import AddedColumns

    format = choose_format(args.output, args.format)
    added = AddedColumns(args.explain, format == "jsonl", several)
    with open_writer(args.output, format, [*table.header, *added.header], table) as writer:
        yield lambda row, compared: writer.write([*row.cells, *added.cells(compared)])


@contextmanager
def _page(
    args: argparse.Namespace, table: "PairFile", model: str, is_list: bool
) -> Iterator["Write"]:
    from azmat.tables.writer import open_text
    from azmat.views.rows_page import rows_page

    own = [at for at in range(len(table.header)) if at not in table.layout.texts]
    rows: list[tuple[list[str], Compared]] = []
    with open_text(args.output, table) as stream:
        yield lambda row, compared: rows.append(([row.cells[at] for at in own], compared))
        header = [table.header[at] for at in own]
        stream.write(rows_page(Path(table.name).name, model, header, rows, is_list))
