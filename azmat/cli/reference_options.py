"""The flags of `azmat score` that turn a list of responses into pairs."""

import argparse

from azmat.errors import AzmatError
from azmat.text import normalise, sentence_problem


def add_reference_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "a list of responses",
        "FILE is then one text a line, or a table with one column of them. Each is sentence B. "
        "Of several references, the one with the highest score is reported.",
    )
    group.add_argument("--column", metavar="COLUMN", help="the responses, if it is not clear")
    for flag, metavar, meaning in (
        ("--reference", "TEXT", "sentence A for every response; may be repeated"),
        ("--references", "LIST", "a file of references"),
        ("--reference-column", "COLUMN", "a column with each row's own; may be repeated"),
        ("--idea", "TEXT", "add a column of how much of it each response says; may be repeated"),
        ("--ideas", "LIST", "a file of ideas"),
    ):
        group.add_argument(flag, metavar=metavar, action="append", default=[], help=meaning)


def references_from(args: argparse.Namespace) -> tuple[list[str], list[str]]:
    """The references, and the ideas, that all rows share."""
    has_references = args.reference or args.references or args.reference_column
    has_ideas = args.idea or args.ideas
    if has_references and has_ideas:
        raise AzmatError("give either references or ideas, not both")
    if (has_references or has_ideas) and (args.first or args.second):
        raise AzmatError("--first and --second are for pairs; name the responses with --column")
    if args.column and not (has_references or has_ideas):
        raise AzmatError("--column is for a list; add --reference, or use --first and --second")
    if [args.file, *args.references, *args.ideas].count("-") > 1:
        raise AzmatError("only one file can come from standard input")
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
