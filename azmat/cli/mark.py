"""azmat mark: a file's own rows, each with a mark, its evidence, and whether to check it.

`azmat score` shares the flags for the output, the references and the ideas.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from azmat.cli.model_options import add_model_options, add_workers_option, model_from
from azmat.cli.table_options import add_table_options, columns_from
from azmat.errors import AzmatError
from azmat.text import normalise, sentence_problem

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
    from azmat.views.rows import marks_page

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


def add_output_options(parser: argparse.ArgumentParser, page: str) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", default="-", help="default: stdin")
    parser.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    parser.add_argument(
        "--format",
        choices=("csv", "tsv", "jsonl", "xlsx", "parquet", "html"),
        help=f"of the output (default: by OUT's suffix, or csv); html is a page, {page}",
    )


def is_page(args: argparse.Namespace) -> bool:
    suffix = Path(args.output or "").suffix.lower()
    return args.format == "html" or (not args.format and suffix in (".html", ".htm"))


def add_list_options(parser: argparse.ArgumentParser, use: str) -> argparse._ArgumentGroup:
    group = parser.add_argument_group(
        "a list of responses", f"FILE is one text a line, or a table with a column of them. {use}"
    )
    group.add_argument("--column", metavar="COLUMN", help="the responses, if it is not clear")
    for flag, metavar, meaning in (
        ("--reference", "TEXT", "the reference for every response; may be repeated"),
        ("--references", "LIST", "a file of references"),
        ("--idea", "TEXT", "add the probability that each response says it; may be repeated"),
        ("--ideas", "LIST", "a file of ideas"),
    ):
        group.add_argument(flag, metavar=metavar, action="append", default=[], help=meaning)
    return group


def references_from(args: argparse.Namespace) -> tuple[list[str], list[str]]:
    """The references, and the ideas, that all rows share. No input may be the output too."""
    from azmat.runtime.locate import find_model
    from azmat.tables.writer import refuse_overwrite

    flag = vars(args).get
    has_references = args.reference or args.references or flag("reference_column") or flag("key")
    has_ideas = args.idea or args.ideas
    if has_references and has_ideas:
        raise AzmatError("give either references or ideas, not both")
    if (has_references or has_ideas) and (flag("first") or flag("second")):
        raise AzmatError("--first and --second are for pairs; name the responses with --column")
    if args.column and not (has_references or has_ideas):
        raise AzmatError("--column is for a list; add --reference or --ideas")
    if args.file == "-" and sys.stdin.isatty():
        raise AzmatError("name a file, or pipe one in")
    files = [flag("key"), *args.references, *args.ideas]
    if [args.file, *files].count("-") > 1:
        raise AzmatError("only one file can come from standard input")
    for source in filter(None, [args.model and find_model(args.model), *files]):
        refuse_overwrite(args.output and Path(args.output), source)
    return (
        _texts(args.reference, args.references, "--reference"),
        _texts(args.idea, args.ideas, "--idea"),
    )


def _texts(given: list[str], files: list[str], flag: str) -> list[str]:
    from azmat.tables.lists import read_list

    for text in given:
        if problem := sentence_problem(normalise(text), flag):
            raise AzmatError(problem)
    return [*given, *(text for file in files for text in read_list(file))]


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
