"""What a cell means: a number, a label, a domain, two sentences, or text like a formula."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise

from azmat.errors import AzmatError
from azmat.tables.problems import Problems, quoted, tell
from azmat.tables.records import value_of

_NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*+|[.,]\d++)([eE][+-]?\d+)?", re.ASCII)
_WIDE = str.maketrans("−－．０１２３４５６７８９", "--.0123456789")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
# How R, pandas, databases and spreadsheets write "no value". Never applied to sentences or ids.
_MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n"})
_YES_OR_NO = re.compile(
    r"(?i)(?P<no>no?|f(alse)?|wrong|fail|different)|y(es)?|t(rue)?|right|pass"
    r"|(?P<denied>not|non?|in|ir|un|dis|mis)?[-_ ]?"
    r"(correct|duplicate|paraphrase|similar|match|same|equivalent|related|relevant|entailment)"
)
# Between two sentences in one cell, in order of preference. SemRel's files use the first three.
_SEPARATORS = tuple(map(re.compile, (r"[\r\n]", r"\t", r"\\n", r"\|\|\||\[SEP\]")))


def _plain(text: str) -> str:
    # A spreadsheet marks a number kept as text with a leading apostrophe.
    return text.strip().removeprefix("'").translate(_WIDE)


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(_plain(text)) is not None


def is_missing(text: str) -> bool:
    return text.strip().lower() in _MISSING


def is_yes_or_no(cells: Iterable[str]) -> bool:
    """Whether most of a column's values are such words."""
    present = [cell.strip() for cell in cells if not is_missing(cell)]
    return 2 * sum(bool(_YES_OR_NO.fullmatch(cell)) for cell in present) > len(present)


def parse_yes_or_no(text: str) -> float:
    """1 or 0, NaN if the cell is blank. A ValueError ends the sentence "the cell ..."."""
    if label := _YES_OR_NO.fullmatch(text.strip()):
        return float(not (label["no"] or label["denied"]))
    if is_missing(text) or text.strip() in ("0", "1"):
        return parse_number(text)
    raise ValueError("is neither yes nor no")


def number_reader(cells: Sequence[str], delimiter: str = "") -> Callable[[str], float]:
    """For a column that begins with these cells, in a file with this delimiter."""
    if is_yes_or_no(cells):
        return parse_yes_or_no
    # The comma of 3,5 cannot be a thousands separator.
    numbers = (_plain(cell) for cell in cells if "," in cell and is_number(cell))
    is_shown = not all(map(_MAYBE_THOUSANDS.fullmatch, numbers))
    is_likely = delimiter == ";" and "." not in "".join(cells)
    return partial(parse_number, decimal_comma=is_shown or is_likely)


def parse_number(text: str, decimal_comma: bool = False) -> float:
    """A cell's value, NaN if it is blank. A ValueError ends the sentence "the cell ...".

    1,250 is a decimal only in a column with ``decimal_comma``, and 1.250 only in one without.
    """
    if is_missing(text):
        return math.nan
    if not _NUMBER.fullmatch(plain := _plain(text)):
        raise ValueError("is not a number")
    other_mark = "." if decimal_comma else ","
    if other_mark in plain and _MAYBE_THOUSANDS.fullmatch(plain):
        decimal, whole = plain.replace(",", "."), plain.replace(other_mark, "")
        raise ValueError(f"could be {decimal} or {whole}; use one decimal mark, and no other mark")
    if not math.isfinite(value := float(plain.replace(",", "."))):
        raise ValueError("is too large")
    return value


def parse_numbers(
    cells: Iterable[str], lines: Iterable[int], file: object, column: str, skip: bool | None = None
) -> list[float]:
    """A whole column, with NaN for blanks. Bad cells raise together, unless they are skipped."""
    cells, problems = list(cells), Problems()
    values, read = [], number_reader(cells)
    for cell, line in zip(cells, lines, strict=True):
        try:
            values.append(read(cell))
        except ValueError as error:
            values.append(math.nan)
            problems.add(file, line, f"{quoted(cell)} in column {quoted(column)} {error}")
    if skip is None:
        problems.check()
    problems.settle(bool(skip))
    return values


def off_scale(ratings: Iterable[float], scale: Sequence[float] | None) -> dict[float, str]:
    """The values that are slips or codes for a missing rating, each with the cause."""
    counts = Counter(rating for rating in ratings if math.isfinite(rating))
    if scale:
        low, high = scale
        if not -math.inf < low < high < math.inf:
            raise AzmatError("the scale must be two numbers, the lower one first")
        stray, cause = [value for value in counts if not low <= value <= high], "is off the scale"
    else:
        stray, cause = _far_values(counts), "is far from the others; if so meant, give --scale"
    return {value: f"the rating {value:g} {cause}" for value in stray}


def _far_values(counts: Counter[float]) -> list[float]:
    values, total, near, end = sorted(counts, key=abs), counts.total(), 0, len(counts)
    for count, (below, above) in enumerate(pairwise(values), 1):
        near += counts[below]
        is_rare = near >= 0.95 * total and abs(above) > 1.75 * abs(below)
        is_code = near >= total / 2 and len(values) - count <= 2 and abs(above) > 5 * abs(below)
        # Scales of up to seven points may well be used at one end only.
        if below and near >= 9 and abs(above) > 7 and (is_rare or is_code):
            end = count
            break
    # A scale that goes up to 4 has no use for -1 or -99 alone, and any other would use them more.
    negative = [value for value in values[:end] if value < 0]
    is_alone = len(negative) == 1 and max(values[:end]) >= 4
    is_rare = len(negative) <= 2 and sum(counts[value] for value in negative) <= 0.05 * total
    are_codes = total >= 10 and (is_alone or is_rare) and all(value % 1 == 0 for value in negative)
    return values[end:] + negative * are_codes


def one_spelling(domains: Sequence[str], file: str = "") -> list[str]:
    """Each domain in its commonest spelling. If they are a ``file``'s, the changes are said."""
    by_key: dict[str, str] = {}
    usual = {}
    for name, _ in Counter(domains).most_common():
        plain = unicodedata.normalize("NFKC", name[:500]).casefold() + name[500:]
        usual[name] = by_key.setdefault(re.sub(r"[\s_-]+", " ", plain).strip(" .") or name, name)
    merged = [f"{quoted(name)} as {quoted(kept)}" for name, kept in usual.items() if name != kept]
    if merged and file:
        tell(f"{file}: reading the domain {', '.join(merged[:10] + ['...'] * (len(merged) > 10))}")
    return [usual[name] for name in domains]


def parts_of(cell: str) -> list[str]:
    """The texts in a cell: two, if it holds a pair, as in SemRel and Hugging Face's Quora."""
    value = value_of(cell)
    if isinstance(value, dict):
        value = value.get("text")
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return value
    for separator in _SEPARATORS:
        if len(parts := [part for part in separator.split(cell) if part.strip()]) > 1:
            return parts
    return [cell]


def protect(text: str) -> str:
    """Put the spreadsheets' mark for text, an apostrophe, before =1+1 but not before -0.5."""
    bare = text.strip()
    return f"'{text}" if len(bare) > 1 and bare[0] in "=+-@" and not is_number(bare) else text


def unprotect(text: str) -> str:
    return text[1:] if text.startswith("'") and protect(text[1:]) == text else text
