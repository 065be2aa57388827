"""What several commands make of their flags: the model, and how to read and write files."""

import argparse
import sys
from pathlib import Path
from typing import Any

from azmat.catalog import DEFAULT_MODEL
from azmat.errors import AzmatError
from azmat.model import Model, load
from azmat.runtime.locate import find_model
from azmat.tables.columns import Columns
from azmat.tables.writer import refuse_overwrite

_AS_GIVEN = ("first", "second", "domain", "header", "sheet", "encoding", "delimiter", "scale")


def model_from(args: argparse.Namespace, name: str | None = None) -> Model:
    roles = "vectors", "parser", "encoder", "entailer", "composer"
    own = {role: vars(args).get(role) for role in roles}
    return load(name or args.model or DEFAULT_MODEL, **own)


def columns_from(args: argparse.Namespace) -> Columns:
    """A command's own --predictions, if it has one, names columns that are not the ratings."""
    flag: Any = vars(args).get
    ratings: list[str] = flag("rating") or []
    return Columns(
        **{name: flag(name) for name in _AS_GIVEN},
        rating=ratings[0] if len(ratings) == 1 else None,
        raters=tuple(ratings) if len(ratings) > 1 else (),
        text=flag("column"),
        references=tuple(flag("reference_column") or ()),
        responses="reference" in args,
        skip_bad_rows=flag("skip_bad_rows", False),
        predictions=tuple(flag("predictions") or ()),
    )


def check_files(args: argparse.Namespace, *others: str | None) -> None:
    """Standard input serves once, and no input, the model included, may be the output too."""
    if [args.file, *others].count("-") > 1:
        raise AzmatError("only one file can come from standard input")
    if "-" in (args.file, *others) and sys.stdin.isatty():
        raise AzmatError("name a file, or pipe one in")
    for source in filter(None, (args.file, *others, find_model(args.model or DEFAULT_MODEL))):
        refuse_overwrite(args.output and Path(args.output), source)


def is_on_screen(args: argparse.Namespace) -> bool:
    """Rows that scroll by need no progress bar."""
    return args.output in (None, "-") and sys.stdout.isatty()
