"""azmat match: each query's own row, once for each of its best matches."""

import argparse
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import TYPE_CHECKING

from azmat.cli.list_options import Listed, add_list_options, lists_from, report
from azmat.cli.model_options import at_least_one, model_from
from azmat.errors import AzmatError
from azmat.tables.columns import distinct_names, find_column
from azmat.tables.problems import rows_have, tell
from azmat.tables.writer import FORMATS, choose_format, open_writer

if TYPE_CHECKING:
    from azmat.tasks.lists.sentences import SentenceList


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reading = add_list_options(parser, "CANDIDATES", FORMATS)
    text = "match no two rows that have the same value here, such as one questionnaire's items"
    reading.add_argument("--group", metavar="COLUMN", help=text)
    reading.add_argument("--group2", metavar="COLUMN", help="that of CANDIDATES, if it differs")
    how_many = parser.add_mutually_exclusive_group()
    text = "matches for each sentence of FILE (default: 5)"
    how_many.add_argument("--top", metavar="K", type=at_least_one, help=text)
    text = "one match for each, with no candidate used twice; the best pairs are made first"
    how_many.add_argument("--one-to-one", action="store_true", help=text)
    text = "leave out matches that score less, even if none is left"
    parser.add_argument("--min-score", metavar="SCORE", type=float, help=text)
    text = "score every candidate, even of a long list; this can take hours"
    parser.add_argument("--exact", action="store_true", help=text)


def run(args: argparse.Namespace) -> None:
    from azmat.tables.workbook import SHEET_ROWS
    from azmat.tasks.lists.matching import COLUMNS, Search

    format = choose_format(args.output, args.format)
    queries, candidates = lists_from(args)
    asked = _grouped(queries, args.group)
    offered = asked if candidates is queries else _grouped(candidates, args.group2 or args.group)
    search = Search(asked, offered, args.top, args.min_score, args.one_to_one)
    if format == "xlsx" and search.size >= SHEET_ROWS:
        raise AzmatError(f"{search.size:,} matches are more than a sheet holds. Write CSV instead.")
    theirs = candidates.own_columns
    names = [f"azmat_match_{candidates.table.header[at]}" for at in theirs]
    header = [*queries.table.header, *COLUMNS, *distinct_names(names, COLUMNS)]
    engine, unmatched = model_from(args)._engine, 0
    with ExitStack() as stack:
        writer = stack.enter_context(open_writer(args.output, format, header))
        if search.needs_shortlist(engine) and not args.exact:
            tell("scoring a shortlist for each sentence, which can miss a match; see --exact")
        matches = stack.enter_context(closing(search.run(engine, args.exact, args.workers, True)))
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


def _grouped(listed: Listed, column: str | None) -> "SentenceList":
    from azmat.tasks.lists.sentences import group_name

    if column is None:
        return listed.sentences
    at = find_column(listed.table.header, column, listed.table.name)
    return replace(listed.sentences, groups=[group_name(str(row.cells[at])) for row in listed.rows])
