"""Ratings and predictions as people type them: 3, 3.5, 3,5, −1, 1e-3."""

import math
import re
from collections.abc import Iterable

from azmat.tables.problems import Problems, quoted

_NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*+|[.,]\d++)([eE][+-]?\d+)?", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
# How R, pandas, databases and spreadsheets write "no value". Never applied to sentences or ids.
_MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n"})
_ANSWERS = dict.fromkeys(("yes", "y", "true", "t"), 1.0) | dict.fromkeys(
    ("no", "n", "false", "f"), 0.0
)


def _plain(text: str) -> str:
    # A spreadsheet marks a number kept as text with a leading apostrophe.
    return text.strip().removeprefix("'").replace("\u2212", "-")


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(_plain(text)) is not None


def is_missing(text: str) -> bool:
    return text.strip().lower() in _MISSING


def is_yes_or_no(cells: Iterable[str]) -> bool:
    """Whether most of a column's values are such words."""
    present = [cell.strip().lower() for cell in cells if not is_missing(cell)]
    return 2 * sum(cell in _ANSWERS for cell in present) > len(present)


def parse_yes_or_no(text: str) -> float:
    """1 or 0, NaN if the cell is blank. A ValueError ends the sentence "the cell ..."."""
    if is_missing(text):
        return math.nan
    if (value := (_ANSWERS | {"1": 1.0, "0": 0.0}).get(text.strip().lower())) is None:
        raise ValueError("is neither yes nor no")
    return value


def shows_decimal_comma(cells: Iterable[str]) -> bool:
    """Whether some cell, such as 3,5, has a comma that cannot be a thousands separator."""
    return any(
        "," in cell and is_number(cell) and not _MAYBE_THOUSANDS.fullmatch(_plain(cell))
        for cell in cells
    )


def parse_number(text: str, decimal_comma: bool = False) -> float:
    """A cell's value, NaN if it is blank. A ValueError ends the sentence "the cell ...".

    1,250 is a decimal only in a column with ``decimal_comma``, and 1.250 only in one without.
    """
    if is_missing(text):
        return math.nan
    plain = _plain(text)
    if not _NUMBER.fullmatch(plain):
        raise ValueError("is not a number")
    other_mark = "." if decimal_comma else ","
    if other_mark in plain and _MAYBE_THOUSANDS.fullmatch(plain):
        decimal, whole = plain.replace(",", "."), plain.replace(other_mark, "")
        raise ValueError(f"could be {decimal} or {whole}; use one decimal mark, and no other mark")
    if not math.isfinite(value := float(plain.replace(",", "."))):
        raise ValueError("is too large")
    return value


def parse_numbers(
    cells: Iterable[str],
    lines: Iterable[int],
    file: object,
    column: str,
    problems: Problems | None = None,
) -> list[float]:
    """A whole column, with NaN for blanks. Every bad cell is reported in one AzmatError.

    Given ``problems``, the bad cells are added to these instead, and are NaN.
    """
    cells = list(cells)
    decimal_comma = shows_decimal_comma(cells)
    values, found = [], problems or Problems()
    for cell, line in zip(cells, lines, strict=True):
        try:
            values.append(parse_number(cell, decimal_comma))
        except ValueError as error:
            values.append(math.nan)
            found.add(file, line, f"{quoted(cell)} in column {quoted(column)} {error}")
    if problems is None:
        found.check()
    return values
