"""What a table's cells and columns hold, their usual names, and what a user can say of them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from types import SimpleNamespace

from azmat.errors import AzmatError, nearest, quoted, tell
from azmat.files import package_data
from azmat.tables.records import Problems, Record, value_of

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

ASSETS = ("names.toml",)
NAMES = SimpleNamespace(**package_data(__file__, ASSETS[0]))
NAMES.known = {*NAMES.domains, *NAMES.others, *chain(*NAMES.ratings)}
NAMES.paired = [(stem + x, stem + y) for stem in NAMES.stems for x, y in NAMES.suffixes]
NAMES.prefixed = [(x + stem, y + stem) for stem in (*NAMES.stems, "") for x, y in NAMES.prefixes]
_ID_NAME = re.compile(r"(?i:(\b|_|\bq)id(x|[ _]?\d)?$)|[a-z]I[Dd]$")

_CODE = re.compile(r"(?=.*[\d_@])\S+")
_NUMBERED = re.compile(r"([^\W\d]+)\.? #?\d+")
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = rf"(\d\d?[- ]{_MONTH}|{_MONTH}\.? \d\d?,)[- ]"
TIME = re.compile(rf"({_DAY})?\d[-\d/.:,+TZ ]+((?i:[ap]m) ?)?((UTC|GMT)[-+\d:]*|[A-Z]{{2,3}}T)?")
_CELLS_JUDGED = 100_000  # In a very wide table, fewer rows must do.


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


@dataclass(frozen=True)
class Columns:
    """A column is given by its name, or by its position from 1. None means "work it out"."""

    first: str | None = None
    second: str | None = None
    rating: str | None = None
    domain: str | None = None
    header: bool | None = None
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    # Columns of a system's scores, which are therefore not the ratings.
    predictions: tuple[str, ...] = ()
    raters: tuple[str, ...] = ()  # several columns of ratings, in place of ``rating``
    # In a list: the sentences, and any columns of references for them.
    text: str | None = None
    references: tuple[str, ...] = ()
    responses: bool = False  # Its texts answer any questions or references beside them.
    long_texts: bool = False  # The caller has its own limit for a text's length.
    skip_bad_rows: bool = False  # and count them, where they would stop a command
    scale: Sequence[float] | None = None  # the lowest and the highest rating

    @property
    def names(self) -> list[str]:
        """The names that the header must have: not positions, nor names that AZMAT makes up."""
        given = self.first, self.second, self.rating, self.domain, self.text
        named = filter(None, (*given, *self.predictions, *self.raters, *self.references))
        return [name for name in named if not re.fullmatch(r"(sentence|column|)\d+|rating", name)]


def name_key(name: str) -> str:
    """`Sentence 1`, `sentence_1` and `SENTENCE1` are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name[:500]).casefold())


def named_sentences(header: Sequence[str]) -> list[tuple[str, str]]:
    """The usual pairs of names that a row holds."""
    keys = {name_key(cell) for cell in header if len(cell) < 40}
    usual = chain(NAMES.paired, NAMES.prefixed, NAMES.pairs)
    return [(x, y) for x, y in usual if x in keys and y in keys]


def is_usual_header(cells: Sequence[str]) -> bool:
    """Whether a row is names only, several of them usual ones, as in PairID,Text,Score."""
    keys = set(map(name_key, cells))
    are_names = all(len(cell) < 40 and not re.search(r"\t|[.?!]\s*$", cell) for cell in cells)
    return are_names and bool(keys.intersection(NAMES.lists) and keys & NAMES.known)


def matching(header: Sequence[str], name: str) -> list[int]:
    """The columns of exactly this name or, failing that, of this name spelled otherwise."""
    exact = [i for i, cell in enumerate(header) if cell.strip() == name.strip()]
    key = name_key(name)
    return exact or [i for i, cell in enumerate(header) if key and name_key(cell) == key]


def find_column(header: Sequence[str], wanted: str, file: object, kind: str = "column") -> int:
    """The index of a column, or a sheet, given by name, or else by position from 1."""
    found = matching(header, wanted)
    if len(found) > 1:
        both = " and ".join(str(i + 1) for i in found)
        raise AzmatError(f"{file}: {kind}s {both} are called {quoted(wanted)}; give one's position")
    if found:
        return found[0]
    if not wanted.isdecimal():
        hint = f"did you mean {quoted(nearest(wanted, (cell[:100] for cell in header)))}?"
        raise AzmatError(f"{file}: no {kind} {quoted(wanted)}; {hint} It has {listing(header)}.")
    if not 1 <= int(wanted) <= len(header):
        raise AzmatError(f"{file}: no {kind} {wanted}; it has {listing(header)}")
    return int(wanted) - 1


def listing(cells: Sequence[str]) -> str:
    shown = [f"{i} {quoted(cell)}" for i, cell in enumerate(cells[:20], 1)]
    return ", ".join(shown + ["..."] * (len(cells) > 20))


def distinct_names(header: Sequence[str], taken: Sequence[str] = ()) -> list[str]:
    """Names fit to be keys: an empty or repeated one gains its position."""
    names: dict[str, None] = {}
    own = set(header)
    for position, name in enumerate(header, 1):
        if not name or name in names or name in taken:
            name = f"{name}_{position}" if name else f"column{position}"
            while name in own or name in names:
                name += "_"
        names[name] = None
    return list(names)


def _most(test: Callable[[str], object], cells: Sequence[str]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def is_numeric(cells: Sequence[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return bool(present) and 2 * sum(map(is_number, present)) >= len(present)


def is_ids(cells: Sequence[str]) -> bool:
    """Codes such as p17 or ann@example.org, times, or Student 1, 2, 3; but not Boeing 747."""
    stems = [found[1].casefold() for found in map(_NUMBERED.fullmatch, cells) if found]
    is_series = len(set(stems)) <= max(1, len(stems) // 2)
    patterns = (_CODE, TIME, _NUMBERED) if is_series else (_CODE, TIME)
    return _most(lambda cell: any(pattern.fullmatch(cell) for pattern in patterns), cells)


def _is_name(cell: str) -> bool:
    """Ann, or Ann Lee."""
    return cell[-1].isalpha() and all(word[0].isupper() for word in cell.split())


class Column:
    """A column under a ``name``, which is "" if the file has no header."""

    def __init__(self, index: int, name: str, body: Sequence[Record]) -> None:
        self.index, self.name, self.key = index, name.strip(), name_key(name)
        typed = [row.cells[index] for row in body if index < len(row.cells)]
        self._typed = [cell for cell in typed if cell.strip()]
        self.cells = cells = [cell.strip() for cell in self._typed]
        self.is_numeric = is_numeric(cells)
        self.is_ratings = self.is_numeric or is_yes_or_no(cells)
        self.is_codes = self.is_numeric or is_ids(cells)
        self.is_prose = _most(lambda cell: len(cell.split(None, 1)) > 1, cells)
        self.is_short = _most(lambda cell: len(cell.split(None, 3)) <= 3, cells)
        self.is_names = self.is_short and _most(_is_name, cells)
        self.has_id_name = _ID_NAME.search(self.name) is not None
        self.has_tag_name = self.has_id_name or re.fullmatch(NAMES.tag, self.key) is not None

    @property
    def is_sentences(self) -> bool:
        """As opposed to words, names or short phrases."""
        is_stopped = _most(lambda cell: cell.endswith((".", "!", "?")), self.cells)
        return self.is_prose and (is_stopped or not self.is_short)

    @property
    def is_tags(self) -> bool:
        """Whether it says whose row it is, or of what kind."""
        if not self.is_short or re.search(NAMES.text, self.key):
            return self.has_id_name
        is_categories = not self.is_prose and 2 * len(set(self.cells)) <= len(self.cells)
        # One or two short texts in capitals may well be "Yes" or "Paris".
        return self.has_tag_name or (len(self.cells) > 2 and (self.is_names or is_categories))

    @property
    def holds_pairs(self) -> bool:
        """Answers may run to two lines as well, but not nearly all of them."""
        pairs = sum(len(parts_of(cell)) == 2 for cell in self._typed)
        return 0 < 0.75 * len(self.cells) <= pairs

    @property
    def may_be_row_numbers(self) -> bool:
        """Whole numbers that are padded with zeros, or rise, or in many rows never repeat."""
        cells = self.cells
        if not all(cell.isdecimal() and len(cell) < 40 for cell in cells):
            return False
        is_padded = any(len(cell) > 1 and cell.startswith("0") for cell in cells)
        rises = len(cells) > 2 and all(int(x) < int(y) for x, y in pairwise(cells))
        return is_padded or rises or len(set(cells)) == len(cells) > 10


def columns_under(names: Sequence[str], body: Sequence[Record]) -> list[Column]:
    body = body[: max(10, _CELLS_JUDGED // len(names))]
    return [Column(index, name, body) for index, name in enumerate(names)]


def protect(text: str) -> str:
    """Put the spreadsheets' mark for text, an apostrophe, before =1+1 but not before -0.5."""
    bare = text.strip()
    return f"'{text}" if len(bare) > 1 and bare[0] in "=+-@" and not is_number(bare) else text


def unprotect(text: str) -> str:
    return text[1:] if text.startswith("'") and protect(text[1:]) == text else text
