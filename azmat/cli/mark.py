"""azmat mark: a file's own rows, each with a mark, its evidence, and whether to check it."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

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
    from azmat.tasks.mark.marking import Row


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_options(parser, "on which to check and correct the marks")
    group = add_list_options(parser, "Give --key and --by, or references, or ideas.")
    group.add_argument("--key", help="a row per reference: COLUMN, `reference`, perhaps `question`")
    group.add_argument("--by", metavar="COLUMN", help="which question it is, in FILE and in KEY")
    group.add_argument("--question", metavar="TEXT", default="", help="for --reference")
    group = parser.add_argument_group("teaching and review")
    add = group.add_argument
    add("--marks", metavar="COLUMN", help="your own marks, which teach; the blank rows are marked")
    add("--label", action="append", default=[], help="repeat it to list your labels in full")
    add("--accuracy", type=float, default=0.9, help="that unflagged rows should reach (0.9)")
    add("--no-cache", dest="cache", action="store_false", help="keep nothing for a second run")
    add_model_options(parser)
    add_workers_option(parser)
    add_table_options(parser, ratings=False, pairs=False)


def run(args: argparse.Namespace) -> None:
    """Also that of ``azmat score --ideas``, which writes only the probabilities."""
    from azmat.tables.lists import open_list
    from azmat.tables.problems import rows_have, tell
    from azmat.tables.writer import open_text, open_writer
    from azmat.tasks.mark.frames import added_cells, added_header, keyed_rows
    from azmat.tasks.mark.labels import read_labels
    from azmat.tasks.mark.marking import Marking
    from azmat.views.rows_page import marks_page

    references, ideas = references_from(args)
    if bool(args.key) == bool(references or ideas) or bool(args.key) != bool(args.by):
        raise AzmatError("give one of: --key and --by, --reference, or --ideas")
    if (args.label and (ideas or not args.marks)) or (args.question and not references):
        raise AzmatError("--label is for --marks on answers, and --question for --reference")
    named = tuple(filter(None, (args.by, args.marks)))
    columns = replace(columns_from(args), references=named, long_texts=True)
    with open_list(args.file, columns) as table:
        tell(table.layout.guess)
        records = list(table)
    cells = [record.cells for record in records]
    by_at, marks_at = table.layout.texts[0], table.layout.texts[-2] if args.marks else None
    names = [row[by_at] if args.by else "" for row in cells]
    marks = ["" if marks_at is None else row[marks_at] for row in cells]
    shared = [(0, "", text, args.question) for text in references or ideas]
    key = shared or _read_key(args.key, table.header[by_at])
    rows = keyed_rows([table.given(record)[-1] for record in records], marks, names, key, args.key)
    for row, record in zip(rows, records, strict=True):
        row.note = record.problem or row.note

    header, model = added_header(len(ideas)), model_from(args)
    if args.command == "score":
        header = [*header[-len(ideas) - 2 :], *["azmat_ideas_missing"] * args.explain]
    marking = Marking(model, bool(ideas), args.label, args.accuracy, args.cache, args.workers, True)
    # The output is opened first, so that a wrong path costs no wait.
    if is_page(args):
        with open_text(args.output, table) as stream:
            summary = _summary(rows, marking.run(rows), args.accuracy)
            usable = [row.given for row in rows if row.evidence.parts]
            labels = [] if ideas else read_labels(usable, args.label).names
            stream.write(marks_page(table, cells, marks_at, rows, labels, model.name, summary))
    else:
        with open_writer(args.output, args.format, [*table.header, *header], table) as writer:
            summary = _summary(rows, marking.run(rows), args.accuracy)
            for own, row in zip(cells, rows, strict=True):
                writer.write([*own, *added_cells(row, header)])
    if args.command == "mark":
        tell(f"marked with the model {model.name}", *summary)
    if notes := [row.note for row in rows if row.note]:
        tell(f"{rows_have(len(notes))} a note:", *list(dict.fromkeys(notes))[:10])


def _read_key(path: str, by: str) -> list[tuple[int, str, str, str]]:
    from azmat.tables.columns import Columns, matching
    from azmat.tables.lists import open_list
    from azmat.tables.problems import Problems

    problems, entries = Problems(), []
    with open_list(path, Columns(text="reference", references=(by,))) as key:
        asked = matching(key.header, "question")
        for row in key:
            name, reference = key.given(row)
            entries.append((row.line, name, reference, str(row.cells[asked[0]]) if asked else ""))
            if row.problem:
                problems.add(key.name, row.line, row.problem)
    problems.check()
    return entries


def _summary(rows: "list[Row]", lesson: object, accuracy: float) -> list[str]:
    flags = [row.review for row in rows if not row.given]
    lines = [str(lesson)] if lesson else []
    if not lesson and len(flags) < len(rows):
        lines.append("teaching needs at least two usable marks, so the untaught marker is used")
    if flags:
        lines.append(
            f"for an accuracy of {accuracy:.0%} in the rest, {sum(flags):,} of {len(flags):,} rows "
            f"are flagged for review, which leaves {1 - sum(flags) / len(flags):.0%} unflagged"
        )
    return lines
