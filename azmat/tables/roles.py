"""Decide which columns hold the sentences, the rating and the domain. In doubt, refuse."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from azmat.errors import AzmatError
from azmat.tables.columns import (
    DOMAIN_NAMES,
    OTHER_NAMES,
    PAIRED_NAMES,
    RATING_NAMES,
    Columns,
    find_column,
    listing,
    matching,
    name_key,
    named_sentences,
)
from azmat.tables.contents import column_of, is_codes, is_numeric, is_prose, may_be_ids
from azmat.tables.header import find_header, usual_width
from azmat.tables.partner import domain_in_name
from azmat.tables.records import Record, Table

_NOT_SENTENCES = {*DOMAIN_NAMES, *OTHER_NAMES, "azmatscore", "azmatnote"}.union(*RATING_NAMES)


@dataclass(frozen=True)
class Roles:
    header: list[str]  # made up, if the file has none
    has_header: bool
    skip: int  # records before the first pair
    first: int
    second: int
    rating: int | None
    domain: int | None


def find_roles(table: Table, columns: Columns, need_gold: bool) -> Roles:
    if not table.head:
        raise AzmatError(f"{table.name}: is empty")
    own, skip = find_header(table, columns)
    body = [record for record in table.head[skip:] if not record.problem]
    if own is None:
        header = _numbered_header(table, body)
    else:
        header = _with_row_names(own, body) if table.header is None else own
    finder = _Finder(table.name, header, own is not None, body, columns)
    first, second = finder.sentences()
    if own is None:
        header[first], header[second] = "sentence1", "sentence2"
    rating = finder.rating((first, second), need_gold)
    if own is None and rating is not None:
        header[rating] = "rating"
    domain = finder.domain()
    used = [index for index in (first, second, rating) if index is not None]
    if len(set(used)) < len(used):
        raise AzmatError(f"{table.name}: --first, --second and --rating must be different columns")
    return Roles(header, own is not None, skip, first, second, rating, domain)


def _numbered_header(table: Table, body: Sequence[Record]) -> list[str]:
    # Running text splits at its commas too, but seldom on every line.
    several = sum(len(record.cells) > 1 for record in body)
    if not several or (table.delimiter != "\t" and 2 * several <= len(body)):
        raise AzmatError(
            f"{table.name}: has one column, and a pair needs two. Separate the sentences with a "
            "tab, comma or semicolon, or name the separator with --delimiter."
        )
    return [f"column{i + 1}" for i in range(usual_width(body))]


def _with_row_names(header: list[str], body: Sequence[Record]) -> list[str]:
    """R's write.table numbers the rows in a column that the header leaves out."""
    numbered = all(
        len(record.cells) == len(header) + 1 and record.cells[0] == str(number) and record.cells[-1]
        for number, record in enumerate(body, 1)
    )
    return ["", *header] if numbered and len(body) > 1 and name_key(header[0]) != "id" else header


class _Finder:
    def __init__(
        self, name: str, header: list[str], named: bool, body: Sequence[Record], given: Columns
    ) -> None:
        self.name, self.header, self.named, self.given = name, header, named, given
        self.keys = [name_key(cell) if named else "" for cell in header]
        self.contents = [column_of(body, i) for i in range(len(header))]
        self.shown = listing(header if named or not body else body[0].cells)

    def _find(self, wanted: str) -> int:
        return find_column(self.header, wanted, self.name)

    def sentences(self) -> tuple[int, int]:
        chosen = [
            None if w is None else self._find(w) for w in (self.given.first, self.given.second)
        ]
        first, second = chosen
        if first is not None and second is not None:
            return first, second
        found = self._sentences_by_name() or self._sentences_by_content()
        if len(found) == 2 and {first, second} <= {None, *found}:
            swapped = first == found[1] or second == found[0]
            return (found[1], found[0]) if swapped else (found[0], found[1])
        raise AzmatError(
            f"{self.name}: cannot tell which two columns hold the sentences. It has {self.shown}. "
            "Call them sentence1 and sentence2, or choose them with --first and --second."
        )

    def _sentences_by_name(self) -> list[int]:
        usual = named_sentences(self.keys)
        pairs = [
            [i for key in pair for i, own in enumerate(self.keys) if own == key] for pair in usual
        ]
        if len(pairs) > 1:
            # Beside sentence1 and sentence2, `source` and `target` may be languages.
            pairs = [pair for pair in pairs if is_prose(self.contents[pair[0]])] or pairs[:1]
        return sorted({i for pair in pairs for i in pair}) if len(pairs) != 1 else pairs[0]

    def _sentences_by_content(self) -> list[int]:
        if any(key in pair for pair in PAIRED_NAMES for key in self.keys):
            return []  # sentence1 without sentence2: its partner is missing, not renamed
        free = [
            i
            for i, column in enumerate(self.contents)
            if self.keys[i] not in _NOT_SENTENCES and not is_numeric(column)
        ]
        if len(free) > 2:
            free = [i for i in free if self.contents[i]]
        if len(free) > 2:
            free = [i for i in free if is_prose(self.contents[i])]
        return [i for i in free if not is_codes(self.contents[i])]

    def rating(self, sentences: tuple[int, int], needed: bool) -> int | None:
        if self.given.rating is not None:
            return self._find(self.given.rating)
        taken = {*sentences, *map(self._find, self.given.predictions)}
        free = [i for i in range(len(self.header)) if i not in taken]
        numeric = [i for i in free if is_numeric(self.contents[i])]
        if self.named:
            groups = [[i for i in free if self.keys[i] in names] for names in RATING_NAMES]
            found = next(
                filter(None, [[i for i in g if i in numeric] for g in groups] + groups), []
            )
        else:
            found = [i for i in numeric if i > min(sentences) or not may_be_ids(self.contents[i])]
        if len(found) == 1:
            return found[0]
        if not needed:
            return None
        if not numeric and domain_in_name(Path(self.name)):
            raise AzmatError(f"{self.name}: has no ratings: its STS.gs file is not beside it")
        options = " or ".join(f"--rating {i + 1}" for i in found or numeric) or "--rating"
        cause = "several columns could be" if found else "no column is clearly"
        raise AzmatError(
            f"{self.name}: {cause} the ratings. It has {self.shown}. "
            f"Call one `gold`, or choose it with {options}."
        )

    def domain(self) -> int | None:
        if self.given.domain is not None:
            return self._find(self.given.domain)
        return next((i for name in DOMAIN_NAMES for i in matching(self.keys, name)), None)
