"""The flags that every command which reads a table of pairs shares."""

import argparse
from typing import Any

from azmat.tables.columns import Columns
from azmat.tables.problems import SKIP_FLAG

_AS_GIVEN = ("first", "second", "domain", "header", "sheet", "encoding", "delimiter", "scale")
_DELIMITERS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";"}


def add_table_options(
    parser: argparse.ArgumentParser, ratings: bool = True, pairs: bool = True
) -> argparse._ArgumentGroup:
    """Without ``ratings``, leave out the flags that concern them."""
    group = parser.add_argument_group(
        "reading the file",
        "Usually worked out from the file. A COLUMN is a name, or a position from 1.",
    )
    if pairs:
        group.add_argument("--first", metavar="COLUMN", help="the first sentence")
        group.add_argument("--second", metavar="COLUMN", help="the second sentence")
    if ratings:
        text = "your rating of the pair, or a yes/no label; repeat it for several raters"
        group.add_argument("--rating", metavar="COLUMN", action="append", help=text)
        text = "the ends of your scale: ratings must lie on it, and scores are mapped onto it"
        group.add_argument("--scale", metavar=("LOW", "HIGH"), nargs=2, type=float, help=text)
        group.add_argument("--domain", metavar="COLUMN", help="the pair's domain or data set")
        text = "leave out and count the rows that cannot be used"
        group.add_argument(SKIP_FLAG, action="store_true", help=text)
    text = "whether a row names the columns"
    group.add_argument("--header", action=argparse.BooleanOptionalAction, help=text)
    group.add_argument("--sheet", help="the sheet of an xlsx file, by name or position")
    group.add_argument("--encoding", help="for text that is not UTF-8, UTF-16 or Windows-1252")
    group.add_argument("--delimiter", type=_delimiter, help="one character, or `tab`")
    return group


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


def _delimiter(text: str) -> str:
    delimiter = _DELIMITERS.get(text.lower(), text)
    if len(delimiter) != 1 or delimiter in '"\r\n ':
        raise argparse.ArgumentTypeError("give one character other than a quote or space, or `tab`")
    return delimiter
