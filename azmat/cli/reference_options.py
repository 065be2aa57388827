"""The flags that `azmat score` and `azmat mark` share: the output, the references and the ideas."""

import argparse
import sys
from pathlib import Path

from azmat.errors import AzmatError
from azmat.text import normalise, sentence_problem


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
