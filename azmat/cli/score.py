"""azmat score: a file's own rows, each with a score and a note."""

import argparse
import sys
from contextlib import ExitStack
from itertools import tee
from pathlib import Path

from azmat.cli.model_options import add_model_options, add_workers_option, model_from
from azmat.cli.table_options import add_table_options, columns_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", default="-", help="default: stdin")
    parser.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    parser.add_argument(
        "--format",
        choices=("csv", "tsv", "jsonl", "xlsx"),
        help="of the output (default: by OUT's suffix, or csv)",
    )
    add_model_options(parser)
    add_workers_option(parser)
    add_table_options(parser, ratings=False)


def run(args: argparse.Namespace) -> None:
    from azmat.errors import AzmatError
    from azmat.progress import progress_bar
    from azmat.scoring.locate import find_model
    from azmat.tables.reader import open_pairs
    from azmat.tables.writer import open_writer, refuse_overwrite

    if args.file == "-" and sys.stdin.isatty():
        raise AzmatError("name a file of sentence pairs, or pipe one in")
    if args.output and (model_file := find_model(args.model or "static")):
        refuse_overwrite(Path(args.output), model_file)
    total = None
    if args.file != "-" and Path(args.file).is_file():
        # A first pass sizes the progress bar, and finds a damaged file before any work is done.
        with open_pairs(args.file, columns_from(args)) as source:
            total = sum(1 for _ in source)

    with ExitStack() as stack:
        source = stack.enter_context(open_pairs(args.file, columns_from(args)))
        header = [*source.header, "azmat_score", "azmat_note"]
        model = model_from(args)
        writer = stack.enter_context(open_writer(args.output, args.format, header, source))
        rows, ahead = tee(source)
        # A row that the reader could not use still takes its place in the stream.
        texts = (("", "") if row.problem else (row.a, row.b) for row in ahead)
        results = model.stream(texts, workers=args.workers)
        stack.callback(results.close)
        on_screen = args.output in (None, "-") and sys.stdout.isatty()
        counted = progress_bar(results, "Scoring", total, shown=not on_screen)
        unscored = 0
        for row, (score, notes) in zip(rows, counted, strict=True):
            unscored += score is None
            rounded = None if score is None else float(f"{score:.7g}")
            writer.write([*row.cells, rounded, row.problem or "; ".join(notes)])
    if unscored:
        rows_have = "1 row has" if unscored == 1 else f"{unscored:,} rows have"
        print(f"azmat: {rows_have} no score; the column azmat_note says why", file=sys.stderr)
