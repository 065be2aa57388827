"""azmat match: each query's own row, once for each of its best matches."""

import argparse
from contextlib import ExitStack, closing

from azmat.cli.list_options import add_list_options, lists_from, report
from azmat.cli.model_options import at_least_one, model_from
from azmat.errors import AzmatError
from azmat.tables.columns import distinct_names
from azmat.tables.problems import rows_have, tell
from azmat.tables.writer import FORMATS, choose_format, open_writer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_list_options(parser, "CANDIDATES", FORMATS)
    text = "matches for each sentence of FILE (default: 5)"
    parser.add_argument("--top", metavar="K", type=at_least_one, default=5, help=text)
    text = "score every candidate, even of a long list; this can take hours"
    parser.add_argument("--exact", action="store_true", help=text)


def run(args: argparse.Namespace) -> None:
    from azmat.tables.workbook import SHEET_ROWS
    from azmat.tasks.lists.matching import COLUMNS, Search

    format = choose_format(args.output, args.format)
    queries, candidates = lists_from(args)
    search = Search(queries.sentences, candidates.sentences, args.top)
    if format == "xlsx" and search.size >= SHEET_ROWS:
        raise AzmatError(f"{search.size:,} matches are more than a sheet holds. Write CSV instead.")
    theirs = candidates.own_columns
    names = [f"azmat_match_{candidates.table.header[at]}" for at in theirs]
    header = [*queries.table.header, *COLUMNS, *distinct_names(names, COLUMNS)]
    engine, unmatched = model_from(args)._engine, 0
    with ExitStack() as stack:
        writer = stack.enter_context(open_writer(args.output, format, header))
        exact = args.exact or not search.needs_shortlist(engine)
        if not exact:
            tell(
                "scoring a shortlist for each sentence, which can miss a match; --exact scores all"
            )
        matches = stack.enter_context(closing(search.run(engine, exact, args.workers, True)))
        for match in matches:
            unmatched += match.candidate is None
            found = None if match.candidate is None else candidates.rows[match.candidate]
            own = [found.cells[at] if found else None for at in theirs]
            cells = match.cells(candidates.sentences)
            writer.write([*queries.rows[match.query].cells, *cells, *own])
    if candidates is not queries:
        report(candidates, candidates.sentences.problems, "been left out of the candidates")
    if unmatched:
        tell(f"{rows_have(unmatched)} no match; the column azmat_note says why")
