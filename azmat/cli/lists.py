"""azmat matrix and azmat match: one list against another, or against itself."""

import argparse
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from numpy.lib.format import header_data_from_array_1_0, write_array_header_1_0

from azmat.cli.options import check_files, columns_from, is_on_screen, model_from
from azmat.errors import AzmatError, quoted, tell
from azmat.limits import MAX_LIST_ROWS
from azmat.progress import progress_bar
from azmat.tables.columns import Columns, distinct_names, find_column, is_ids, is_numeric, name_key
from azmat.tables.decoding import text_suffix
from azmat.tables.lists import open_list
from azmat.tables.reader import PairFile, Row
from azmat.tables.records import rows_have
from azmat.tables.workbook import SHEET_COLUMNS, SHEET_ROWS
from azmat.tables.writer import FORMATS, choose_format, open_text, open_writer
from azmat.tasks.lists.matching import COLUMNS, Search
from azmat.tasks.lists.matrix import SentenceList, empty_matrix, fill_matrix, group_name
from azmat.views.pages import MAX_SIDE, Entry, heat_map

MOST_ROWS_NAMED = 10
_FOR_SECOND_FILE = ("column2", "sheet2", "label2", "group2")

_FORMATS = (*FORMATS, "npy", "html")


class Listed(NamedTuple):
    table: PairFile
    rows: list[Row]
    sentences: SentenceList

    @property
    def own_columns(self) -> list[int]:
        """All but the sentences."""
        return [at for at in range(len(self.table.header)) if at not in self.table.layout.texts]

    def cells(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]


def lists_from(args: argparse.Namespace) -> tuple[Listed, Listed]:
    """Without a second file, both are the very same."""
    check_files(args, args.file2)
    if args.file2 is None and any(vars(args).get(flag) for flag in _FOR_SECOND_FILE):
        raise AzmatError("a flag that ends in 2 is for a second file; name one, even the same")
    first = _read(args.file, columns := columns_from(args))
    if args.file2 is None:
        return first, first
    # --column and --sheet hold for both files, unless the second is of a kind that has none.
    suffix = text_suffix(args.file2)
    text = args.column2 or (None if suffix == ".txt" else args.column)
    sheet = args.sheet2 or (args.sheet if suffix in (".xlsx", ".xlsm") else None)
    return first, _read(args.file2, replace(columns, text=text, sheet=sheet))


def report(listed: Listed, notes: Sequence[str], heading: str) -> None:
    """Name the first rows that have a note, where the output has no place for one."""
    places = zip(listed.rows, notes, strict=True)
    if noted := [f"{listed.table.name}, line {row.line}: {note}" for row, note in places if note]:
        more = len(noted) - MOST_ROWS_NAMED
        shown = noted[:MOST_ROWS_NAMED] + [f"and {more:,} more"] * (more > 0)
        tell(f"{rows_have(len(noted))} {heading}:", *shown)


def _read(path: str, columns: Columns) -> Listed:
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


def run_matrix(args: argparse.Namespace) -> None:
    format = choose_format(args.output, args.format, _FORMATS)
    first, second = lists_from(args)
    distinct = [first] if second is first else [first, second]
    _check_fit(format, len(first.rows), len(second.rows))
    scores = empty_matrix(len(first.rows), len(second.rows))
    label = _label_column(first, args.label)
    label2 = label if second is first else _label_column(second, args.label2, args.label)
    model = model_from(args)
    with ExitStack() as stack:
        # Opened first, so that no work is lost to an output that cannot be written.
        if format in FORMATS:
            header = [first.table.header[label], *second.cells(label2)]
            write = stack.enter_context(open_writer(args.output, format, header))
        else:
            stream = stack.enter_context(open_text(args.output, first.table, format == "npy"))
        sentences = first.sentences, second.sentences
        notes = fill_matrix(model._engine, scores, sentences, args.unclipped, args.workers, True)
        if format == "html":
            title = " and ".join(Path(listed.table.name).name for listed in distinct)
            entries = _entries(first, label, notes), _entries(second, label2, notes)
            stream.write(heat_map(title, model.name, scores, *entries))
        elif format == "npy":
            # As numpy.save does, but to a pipe too.
            write_array_header_1_0(stream, header_data_from_array_1_0(scores))
            stream.write(scores.data)
        else:
            rows = progress_bar(scores, "Writing", len(scores), not is_on_screen(args), "rows")
            for name, row in zip(first.cells(label), rows, strict=True):
                write([name, *(row.astype(float).round(6) + 0.0).tolist()])  # no -0.0
    for listed in distinct:
        report(listed, [notes.get(row.a, "") for row in listed.rows], "a note")
        report(listed, listed.sentences.problems, "no scores")


def _check_fit(format: str, height: int, width: int) -> None:
    limits = {"html": (MAX_SIDE, MAX_SIDE), "xlsx": (SHEET_ROWS - 1, SHEET_COLUMNS - 1)}
    most_rows, most_columns = limits.get(format, (height, width))
    if height > most_rows or width > most_columns:
        size, most = f"{height:,} by {width:,}", f"{most_rows:,} by {most_columns:,}"
        raise AzmatError(f"the matrix is {size}, and {format} holds {most}. Write csv or npy.")


def _label_column(listed: Listed, wanted: str | None, likely: str | None = None) -> int:
    """Ids are all different, and come first, are named as ids, or look like codes."""
    header, name = listed.table.header, listed.table.name
    if wanted or likely in header:
        return find_column(header, str(wanted or likely), name)
    for at in listed.own_columns:
        cells = [cell.strip() for cell in listed.cells(at)]
        is_named = name_key(header[at]).endswith(("id", "label", "code", "name"))
        is_likely = at == 0 or is_named or (is_ids(cells) and not is_numeric(cells))
        if is_likely and all(cells) and len(set(cells)) == len(cells):
            tell(f"{name}: taking the labels from column {quoted(header[at])}; see --label")
            return at
    return listed.table.layout.first


def _entries(listed: Listed, label: int, notes: Mapping[str, str]) -> list[Entry]:
    has_ids = label in listed.own_columns
    labels = listed.cells(label) if has_ids else map(str, range(1, len(listed.rows) + 1))
    remarks = (row.problem or notes.get(row.a, "") for row in listed.rows)
    return list(map(Entry, labels, listed.sentences.given, remarks))


def run_match(args: argparse.Namespace) -> None:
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
        write = stack.enter_context(open_writer(args.output, format, header))
        if search.needs_shortlist(engine) and not args.exact:
            tell("scoring a shortlist for each sentence, which can miss a match; see --exact")
        matches = stack.enter_context(closing(search.run(engine, args.exact, args.workers, True)))
        for match in matches:
            unmatched += match.candidate is None
            found = None if match.candidate is None else candidates.rows[match.candidate]
            own = [found.cells[at] if found else None for at in theirs]
            cells = match.cells(candidates.sentences)
            write([*queries.rows[match.query].cells, *cells, *own])
    if candidates is not queries:
        report(candidates, candidates.sentences.problems, "been left out of the candidates")
    if unmatched:
        tell(f"{rows_have(unmatched)} no match; the column azmat_note says why")


def _grouped(listed: Listed, column: str | None) -> SentenceList:
    if column is None:
        return listed.sentences
    at = find_column(listed.table.header, column, listed.table.name)
    return replace(listed.sentences, groups=[group_name(str(row.cells[at])) for row in listed.rows])
