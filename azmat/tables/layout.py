"""Which columns hold the sentences, the ratings and the domain. In doubt, refuse."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

from azmat.errors import AzmatError
from azmat.tables.columns import (
    NAMES,
    Column,
    Columns,
    columns_under,
    find_column,
    listing,
    named_sentences,
)
from azmat.tables.delimited import domain_in_name
from azmat.tables.header import BENCHMARK, find_header
from azmat.tables.problems import quoted
from azmat.tables.records import Table, usual_width

_NOT_SENTENCES = {*NAMES.known, "azmatscore", "azmatnote"}
# `rater1` may hold that person's ratings, or who gave `rating1`.
_RATER = re.compile(rf"{NAMES.rater}(\d+|[a-f])(id|name)?")
_RATING = re.compile(r"rating(\d+|[a-f])")


@dataclass(frozen=True)
class Layout:
    header: list[str]  # made up, if the file has none
    has_header: bool
    skip: int  # records before the data
    # The two sentences, or one column twice if it holds both; a list's references and its texts.
    texts: tuple[int, ...]
    guess: str  # what the user should be told of how the file was read
    rating: int | None = None
    domain: int | None = None
    raters: tuple[int, ...] = ()  # If ``rating`` is one of them, their mean is the rating.

    @property
    def first(self) -> int:
        """A list's column of texts."""
        return self.texts[-1]


def find_layout(table: Table, given: Columns, need_gold: bool) -> Layout:
    own, skip, remark = find_header(table, given, table.head, is_list=False)
    finder = _Finder(table, own, skip, given)
    first, second, guessed = finder.sentences()
    header = finder.header
    if own is None:
        header[first], header[second] = "sentence1", "sentence2" if first != second else "sentences"
    raters = finder.raters(need_gold)
    rating = finder.rating((first, second), raters, need_gold)
    if own is None and rating is not None:
        header[rating] = "rating"
    if rating in (first, second) or (first == second and not finder.columns[first].holds_pairs):
        raise AzmatError(f"{table.name}: --first, --second and --rating must be different columns")

    guesses, title, is_unnamed = [], finder.title, own is None or own is BENCHMARK
    if first == second and guessed:
        guesses.append(f"both sentences from each cell of column {title(first)}")
    elif guessed or remark or (is_unnamed and None in (given.first, given.second)):
        guesses.append(f"the sentences in columns {title(first)} and {title(second)}")
    if need_gold and is_unnamed and rating is not None and not (given.rating or given.raters):
        guesses.append(f"the ratings in column {title(rating)}")
    remark += ", with no header" * is_unnamed
    guess = f"{table.name}: reading {', and '.join(guesses)}{remark}" if guesses else ""
    return Layout(header, bool(own), skip, (first, second), guess, rating, finder.domain(), raters)


class _Finder:
    def __init__(self, table: Table, own: list[str] | None, skip: int, given: Columns) -> None:
        body = [record for record in table.head[skip:] if not record.problem]
        # Running text splits at its commas too, but seldom on every line.
        several = sum(len(record.cells) > 1 for record in body)
        if not own and several <= (0 if table.delimiter == "\t" else len(body) / 2):
            raise AzmatError(
                f"{table.name}: has one column, and a pair needs two. Separate the sentences with "
                "a tab, comma or semicolon, or name the separator with --delimiter."
            )
        self.file, self.named, self.given = table.name, bool(own), given
        self.header = [*own] if own else [f"column{at + 1}" for at in range(usual_width(body))]
        self.columns = columns_under(own or [""] * len(self.header), body)
        self.shown = listing(own or body[0].cells)

    def _find(self, wanted: str) -> int:
        return find_column(self.header, wanted, self.file)

    def title(self, index: int) -> str:
        """A column as a message names it."""
        return quoted(self.header[index]) if self.named else str(index + 1)

    def sentences(self) -> tuple[int, int, bool]:
        """The two columns, or one twice if its cells hold both; and whether that is a guess."""
        wanted = self.given.first, self.given.second
        first, second = (None if name is None else self._find(name) for name in wanted)
        if first is not None and second is not None:
            return first, second, False
        named = self._sentences_by_name()
        columns = self._checked(named) if named else self._sentences_by_content()
        found = [column.index for column in columns]
        if len(found) == 2 and {first, second} <= {None, *found}:
            guessed = columns != named or any(column.is_codes for column in columns)
            swapped = first == found[1] or second == found[0]
            return found[swapped], found[not swapped], guessed
        if len(found) == 1:
            raise AzmatError(
                f"{self.file}: has one column of sentences, {self.title(found[0])}, and a pair "
                f"needs two. It has {self.shown}. Choose two with --first and --second, or "
                "compare each sentence with a reference: azmat score --reference TEXT."
            )
        raise AzmatError(
            f"{self.file}: cannot tell which two columns hold the sentences. It has {self.shown}. "
            "Call them sentence1 and sentence2, or choose them with --first and --second."
        )

    def _sentences_by_name(self) -> list[Column]:
        usual = named_sentences([column.key for column in self.columns])
        pairs = [[c for key in keys for c in self.columns if c.key == key] for keys in usual]
        # Beside sentence1 and sentence2, `source` and `target` may be languages.
        pairs = [pair for pair in pairs if pair[0].is_prose] or pairs[:1]
        return list(dict.fromkeys(column for pair in pairs for column in pair))

    def _checked(self, named: list[Column]) -> list[Column]:
        """Usual names can mislead: `candidate` may hold ids, and `source` a language."""
        if len(named) != 2 or not any(column.is_codes or column.is_tags for column in named):
            return named
        prose = [column for column in self._texts() if column.is_prose]
        has_ids = any(c.is_codes and not re.search(NAMES.text, c.key) for c in named)
        return prose if len(prose) == 2 or (has_ids and len(prose) == 1) else named

    def _sentences_by_content(self) -> list[Column]:
        if any(column.key in pair for pair in NAMES.paired for column in self.columns):
            return []  # sentence1 without sentence2: its partner is missing, not renamed
        texts = self._texts()
        joined = [column for column in texts if column.holds_pairs]
        is_joined = len(joined) == 1 and not any(c.is_prose for c in texts if c not in joined)
        return joined * 2 if is_joined else texts

    def _texts(self) -> list[Column]:
        free = [column for column in self.columns if column.key not in _NOT_SENTENCES]
        free = [column for column in free if not column.is_codes or column.holds_pairs]
        # Beside sentences, names and categories are not sentences. By themselves they may be.
        untagged = [column for column in free if not column.is_tags]
        if (len(free), len(untagged)) == (2, 1):
            free = untagged if _is_list(*sorted(free, key=untagged.__contains__)) else free
        elif any(column.is_prose for column in untagged):
            free = untagged
        if len(free) > 2:
            free = [column for column in free if column.cells]
        return [column for column in free if column.is_prose] if len(free) > 2 else free

    def raters(self, needed: bool) -> tuple[int, ...]:
        """Two or more columns, or none."""
        if self.given.raters or self.given.rating is not None:
            chosen = tuple(map(self._find, self.given.raters))
            if len(set(chosen)) < len(chosen):
                raise AzmatError(f"{self.file}: --rating names one column twice")
            return chosen
        taken = set(map(self._find, self.given.predictions))
        numeric = [c for c in self.columns if c.is_ratings and c.index not in taken]
        people = {c.key: named[2] for c in self.columns if (named := _RATER.fullmatch(c.key))}
        theirs = set(people.values())
        found = [c for c in numeric if _RATING.fullmatch(c.key) or _is_verdict_of(theirs, c)]
        if not found:
            numeric = [column for column in numeric if not column.has_id_name]
            found = [column for column in numeric if column.key in people]
            numbered = [c for c in numeric if re.sub(r"^\D+(?=\d)", "", c.key) in theirs]
            if needed and len(numbered) >= 2 * len(found) > 2:
                raise self._no_rating("several columns could be", numbered)
        return tuple(column.index for column in found) if len(found) > 1 else ()

    def rating(self, sentences: Sequence[int], raters: Sequence[int], needed: bool) -> int | None:
        if self.given.rating is not None:
            return self._find(self.given.rating)
        if self.given.raters:
            return raters[0]
        taken = {*sentences, *map(self._find, self.given.predictions)}
        free = [column for column in self.columns if column.index not in taken]
        numeric = [column for column in free if column.is_ratings]
        # A usual name over other cells comes last, so that those cells are named as the fault.
        groups = [_called(keys, among) for among in (numeric, free) for keys in NAMES.ratings]
        if not raters:
            groups.append(_called(NAMES.labels, numeric))
        if not self.named:
            groups = [[c for c in numeric if c.index > min(sentences) or not c.may_be_row_numbers]]
        if len(found := next(filter(None, groups), [])) == 1:
            return found[0].index
        if raters and not found:
            return raters[0]
        if not needed:
            return None
        if not numeric and domain_in_name(Path(self.file)):
            raise AzmatError(f"{self.file}: has no ratings: its STS.gs file is not beside it")
        cause = "several columns could be" if found else "no column is clearly"
        raise self._no_rating(cause, found or [c for c in numeric if not c.has_id_name])

    def _no_rating(self, cause: str, likely: Sequence[Column]) -> AzmatError:
        flags = " or ".join(f"--rating {column.index + 1}" for column in likely[:10]) or "--rating"
        return AzmatError(
            f"{self.file}: {cause} the ratings. It has {self.shown}. "
            f"Call one `gold`, or choose it with {flags}."
        )

    def domain(self) -> int | None:
        if self.given.domain is not None:
            return self._find(self.given.domain)
        return next((c.index for key in NAMES.domains for c in self.columns if c.key == key), None)


def _called(keys: Container[str], columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.key in keys]


def _is_list(tags: Column, texts: Column) -> bool:
    """Short texts may be the partners of what seem tags, so they need two signs more."""
    is_named = tags.has_tag_name and tags.key not in ("item", "category")
    signs = is_named, texts.key in NAMES.lists, texts.is_prose and not texts.is_names
    return texts.is_sentences or sum(signs) > 1


def _is_verdict_of(raters: set[str], column: Column) -> bool:
    """Such as score1 or rater1_score. ``raters`` are their numbers or letters."""
    key = re.sub(NAMES.rater + "(?!ment)", "", column.key)
    whose, is_verdict = re.subn(NAMES.verdict, "", key, count=1)
    return bool(is_verdict) and whose in raters
