"""azmat score and azmat mark: a file's own rows, each with a score or a mark, and the evidence."""

import argparse
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from azmat.cli.options import check_files, columns_from, is_on_screen, model_from
from azmat.errors import AzmatError, tell
from azmat.progress import progress_bar
from azmat.runtime.engine import announce
from azmat.tables.columns import Columns, matching
from azmat.tables.lists import open_list, read_list, read_whole
from azmat.tables.reader import open_pairs
from azmat.tables.records import rows_have
from azmat.tables.writer import choose_format, open_text, open_writer
from azmat.tasks.score import Compared, score_cells, score_header, score_rows
from azmat.text import normalise, sentence_problem
from azmat.views.pages import marks_page, scores_page


def run_score(args: argparse.Namespace) -> None:
    if args.idea or args.ideas:
        if args.unclipped:
            raise AzmatError("--unclipped is for scores, and ideas get probabilities")
        untaught = {"accuracy": 0.9, "cache": False, "question": "", "label": []}
        return run_mark(argparse.Namespace(**vars(args), **untaught, key=None, by=None, marks=None))
    references, _ = references_from(args)
    count = len(references) + len(args.reference_column or [])
    open_file = open_list if count else open_pairs
    total, unscored = None, 0
    if args.file != "-" and Path(args.file).is_file():
        # A first pass sizes the progress bar, and finds a damaged file before any work is done.
        with open_file(args.file, columns_from(args)) as table:
            total = sum(1 for _ in table)

    def counted(results: Iterator[Compared]) -> Iterator[Compared]:
        nonlocal unscored
        for row in progress_bar(results, "Scoring", total, shown=not is_on_screen(args)):
            unscored += row.score is None
            yield row

    with open_file(args.file, columns_from(args)) as table:
        tell(table.layout.guess)
        model = model_from(args)
        if explain := args.explain or is_page(args):
            model._explainer()  # One that cannot explain is refused before anything is written.
        announce(model._file, (total or 0) * max(count, 1))
        rows = score_rows(model, table, references, explain, args.workers, args.unclipped)
        if is_page(args):
            with open_text(args.output, table) as stream, closing(rows):
                stream.write(scores_page(table, counted(rows), model.name, count > 0))
        else:
            format = choose_format(args.output, args.format)
            added = score_header(explain, format == "jsonl", count > 1)
            header = [*table.header, *added]
            with open_writer(args.output, format, header, table) as write, closing(rows):
                for row in counted(rows):
                    write([*row.cells, *score_cells(row, added)])
    if unscored:
        why = "the page" if is_page(args) else "the column azmat_note"
        tell(f"{rows_have(unscored)} no score; {why} says why")


def run_mark(args: argparse.Namespace) -> None:
    """Also that of ``azmat score --ideas``, which writes only the probabilities."""
    # These take pandas and scikit-learn, which scoring can do without.
    from azmat.tasks.mark.frames import added_cells, added_header, keyed_rows
    from azmat.tasks.mark.marking import Marking
    from azmat.tasks.mark.teaching import read_labels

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
            summary = marking.summary(rows, marking.run(rows))
            usable = [row.given for row in rows if row.evidence.parts]
            labels = [] if ideas else read_labels(usable, args.label).names
            stream.write(marks_page(table, cells, marks_at, rows, labels, model.name, summary))
    else:
        with open_writer(args.output, args.format, [*table.header, *header], table) as write:
            summary = marking.summary(rows, marking.run(rows))
            for own, row in zip(cells, rows, strict=True):
                write([*own, *added_cells(row, header)])
    if args.command == "mark":
        tell(f"marked with the model {model.name}", *summary)
    if notes := [row.note for row in rows if row.note]:
        tell(f"{rows_have(len(notes))} a note:", *list(dict.fromkeys(notes))[:10])


def is_page(args: argparse.Namespace) -> bool:
    suffix = Path(args.output or "").suffix.lower()
    return args.format == "html" or (not args.format and suffix in (".html", ".htm"))


def references_from(args: argparse.Namespace) -> tuple[list[str], list[str]]:
    """The references, and the ideas, that all rows share. No input may be the output too."""
    flag = vars(args).get
    has_references = args.reference or args.references or flag("reference_column") or flag("key")
    has_ideas = args.idea or args.ideas
    if has_references and has_ideas:
        raise AzmatError("give either references or ideas, not both")
    if (has_references or has_ideas) and (flag("first") or flag("second")):
        raise AzmatError("--first and --second are for pairs; name the responses with --column")
    if args.column and not (has_references or has_ideas):
        raise AzmatError("--column is for a list; add --reference or --ideas")
    check_files(args, flag("key"), *args.references, *args.ideas)
    references = _texts(args.reference, args.references, "--reference")
    return references, _texts(args.idea, args.ideas, "--idea")


def _texts(given: list[str], files: list[str], flag: str) -> list[str]:
    for text in given:
        if problem := sentence_problem(normalise(text), flag):
            raise AzmatError(problem)
    return [*given, *(text for file in files for text in read_list(file))]


def _read_key(path: str, by: str) -> list[tuple]:
    key, rows = read_whole(path, Columns(text="reference", references=(by,)))
    asked = matching(key.header, "question")
    return [(r.line, *key.given(r), str(r.cells[asked[0]]) if asked else "") for r in rows]
