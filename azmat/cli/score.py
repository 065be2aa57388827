"""azmat score: a file's own rows, each with a score and a note, and on request what differs."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from azmat.cli import mark
from azmat.cli.model_options import add_model_options, add_workers_option, model_from
from azmat.cli.table_options import add_table_options, columns_from
from azmat.errors import AzmatError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    mark.add_output_options(parser, "with --explain")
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
    mark.add_list_options(parser, "Each is sentence B, against its best reference.").add_argument(
        "--reference-column", metavar="COLUMN", action="append", help="each row's own; may repeat"
    )
    add_table_options(parser, ratings=False)


def run(args: argparse.Namespace) -> None:
    from azmat.progress import progress_bar
    from azmat.runtime.waiting import announce
    from azmat.tables.lists import open_list
    from azmat.tables.problems import rows_have, tell
    from azmat.tables.reader import open_pairs
    from azmat.tables.writer import choose_format, open_text, open_writer
    from azmat.tasks.mark.references import Compared, score_rows
    from azmat.views.rows import score_cells, score_header, scores_page

    if args.idea or args.ideas:
        if args.unclipped:
            raise AzmatError("--unclipped is for scores, and ideas get probabilities")
        untaught = {"accuracy": 0.9, "cache": False, "question": "", "label": []}
        return mark.run(argparse.Namespace(**vars(args), **untaught, key=None, by=None, marks=None))
    references, _ = mark.references_from(args)
    count = len(references) + len(args.reference_column or [])
    open_file, is_page = open_list if count else open_pairs, mark.is_page(args)
    total, unscored = None, 0
    if args.file != "-" and Path(args.file).is_file():
        # A first pass sizes the progress bar, and finds a damaged file before any work is done.
        with open_file(args.file, columns_from(args)) as table:
            total = sum(1 for _ in table)

    def counted(results: Iterator[Compared]) -> Iterator[Compared]:
        nonlocal unscored
        on_screen = args.output in (None, "-") and sys.stdout.isatty()
        for row in progress_bar(results, "Scoring", total, shown=not on_screen):
            unscored += row.score is None
            yield row

    with open_file(args.file, columns_from(args)) as table:
        tell(table.layout.guess)
        model = model_from(args)
        if explain := args.explain or is_page:
            model._explainer()  # One that cannot explain is refused before anything is written.
        announce(model._file, (total or 0) * max(count, 1))
        rows = score_rows(model, table, references, explain, args.workers, args.unclipped)
        if is_page:
            with open_text(args.output, table) as stream, closing(rows):
                stream.write(scores_page(table, counted(rows), model.name, count > 0))
        else:
            format = choose_format(args.output, args.format)
            added = score_header(explain, format == "jsonl", count > 1)
            header = [*table.header, *added]
            with open_writer(args.output, format, header, table) as writer, closing(rows):
                for row in counted(rows):
                    writer.write([*row.cells, *score_cells(row, added)])
    if unscored:
        why = "the page" if is_page else "the column azmat_note"
        tell(f"{rows_have(unscored)} no score; {why} says why")
