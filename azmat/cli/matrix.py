"""azmat matrix: every sentence against every other, as a table, an array or a heat map."""

import argparse
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TYPE_CHECKING

from azmat.cli.list_options import Listed, add_list_options, lists_from, report
from azmat.cli.model_options import model_from
from azmat.errors import AzmatError
from azmat.tables.columns import find_column, is_ids, is_numeric, name_key
from azmat.tables.problems import quoted, tell
from azmat.tables.writer import (
    FORMATS,
    choose_format,
    open_text,
    open_writer,
)

if TYPE_CHECKING:
    import numpy as np

    from azmat.tables.writer import Writer
    from azmat.views.heat_map import Entry

_FORMATS = (*FORMATS, "npy", "html")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = add_list_options(parser, "FILE2", _FORMATS)
    text = "what names the rows (default: a column of ids, or else the sentences)"
    group.add_argument("--label", metavar="COLUMN", help=text)
    group.add_argument("--label2", metavar="COLUMN", help="the same for FILE2")
    text = "let scores leave the scale, which keeps the order among unrelated pairs"
    parser.add_argument("--unclipped", action="store_true", help=text)


def run(args: argparse.Namespace) -> None:
    from azmat.tasks.lists.matrix import empty_matrix, fill_matrix
    from azmat.views.heat_map import heat_map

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
            header = [first.table.header[label], *_labels(second, label2)]
            writer = stack.enter_context(open_writer(args.output, format, header))
        else:
            stream = stack.enter_context(open_text(args.output, first.table, format == "npy"))
        sentences = first.sentences, second.sentences
        notes = fill_matrix(model._engine, scores, sentences, args.unclipped, args.workers, True)
        if format == "html":
            title = " and ".join(Path(listed.table.name).name for listed in distinct)
            entries = _entries(first, label, notes), _entries(second, label2, notes)
            stream.write(heat_map(title, model.name, scores, *entries))
        elif format == "npy":
            _write_array(stream, scores)
        else:
            on_screen = args.output in (None, "-") and sys.stdout.isatty()
            _write_table(writer, _labels(first, label), scores, shown=not on_screen)
    for listed in distinct:
        report(listed, [notes.get(row.a, "") for row in listed.rows], "a note")
        report(listed, listed.sentences.problems, "no scores")


def _check_fit(format: str, height: int, width: int) -> None:
    from azmat.tables.workbook import SHEET_COLUMNS, SHEET_ROWS
    from azmat.views.heat_map import MAX_SIDE

    limits = {"html": (MAX_SIDE, MAX_SIDE), "xlsx": (SHEET_ROWS - 1, SHEET_COLUMNS - 1)}
    most_rows, most_columns = limits.get(format, (height, width))
    if height > most_rows or width > most_columns:
        raise AzmatError(
            f"the matrix is {height:,} by {width:,}, and {format} holds {most_rows:,} by "
            f"{most_columns:,}. Write csv or npy instead."
        )


def _label_column(listed: Listed, wanted: str | None, likely: str | None = None) -> int:
    """Ids are all different, and come first, are named as ids, or look like codes."""
    header, name = listed.table.header, listed.table.name
    if wanted or likely in header:
        return find_column(header, str(wanted or likely), name)
    for at in listed.own_columns:
        cells = [row.cells[at].strip() for row in listed.rows]
        is_named = name_key(header[at]).endswith(("id", "label", "code", "name"))
        is_likely = at == 0 or is_named or (is_ids(cells) and not is_numeric(cells))
        if is_likely and all(cells) and len(set(cells)) == len(cells):
            tell(f"{name}: taking the labels from column {quoted(header[at])}; see --label")
            return at
    return listed.table.layout.first


def _labels(listed: Listed, column: int) -> list[str]:
    return [row.cells[column] for row in listed.rows]


def _write_table(writer: "Writer", labels: list[str], scores: "np.ndarray", shown: bool) -> None:
    from azmat.progress import progress_bar

    rows = progress_bar(scores, "Writing", len(scores), shown, "rows")
    for label, row in zip(labels, rows, strict=True):
        writer.write([label, *(row.astype(float).round(6) + 0.0).tolist()])  # no -0.0


def _write_array(stream: IO[bytes], scores: "np.ndarray") -> None:
    """As ``numpy.save`` does, but to a pipe too."""
    from numpy.lib.format import header_data_from_array_1_0, write_array_header_1_0

    write_array_header_1_0(stream, header_data_from_array_1_0(scores))
    stream.write(scores.data)


def _entries(listed: Listed, label: int, notes: Mapping[str, str]) -> list["Entry"]:
    from azmat.views.heat_map import Entry

    has_ids, rows = (
        label in listed.own_columns,
        zip(listed.rows, listed.sentences.given, strict=True),
    )
    return [
        Entry(
            row.cells[label] if has_ids else str(number), text, row.problem or notes.get(row.a, "")
        )
        for number, (row, text) in enumerate(rows, 1)
    ]
