"""Which columns hold the sentences, the ratings and the domain. In doubt, refuse."""

import re
from collections.abc import Sequence
from pathlib import Path

from azmat.errors import AzmatError
from azmat.tables.columns import (
    DOMAIN_NAMES,
    KNOWN_NAMES,
    LABEL_NAMES,
    LIST_NAMES,
    PAIRED_NAMES,
    RATER_NAME,
    RATING_NAMES,
    TAG_NAME,
    TEXT_NAME,
    Columns,
    find_column,
    listing,
    matching,
    name_key,
    named_sentences,
)
from azmat.tables.contents import (
    column_of,
    is_categories,
    is_ids,
    is_names,
    is_numeric,
    is_prose,
    is_ratings,
    is_sentences,
    is_short,
    may_be_row_numbers,
)
from azmat.tables.joined import holds_pairs
from azmat.tables.partner import domain_in_name
from azmat.tables.problems import quoted
from azmat.tables.records import Record

_NOT_SENTENCES = {*KNOWN_NAMES, "azmatscore", "azmatnote"}
_CELLS_JUDGED = 100_000  # In a very wide table, fewer rows must do.
_ID_NAME = re.compile(r"(?i:(\b|_|\bq)id(x|[ _]?\d)?$)|[a-z]I[Dd]$")


class ColumnFinder:
    def __init__(
        self, name: str, header: list[str], named: bool, body: Sequence[Record], given: Columns
    ) -> None:
        self.name, self.header, self.named, self.given = name, header, named, given
        self.body = body = body[: max(10, _CELLS_JUDGED // len(header))]
        self.keys = [name_key(cell) if named else "" for cell in header]
        self.contents = [column_of(body, i) for i in range(len(header))]
        self.shown = listing(header if named or not body else body[0].cells)

    def _find(self, wanted: str) -> int:
        return find_column(self.header, wanted, self.name)

    def title(self, index: int) -> str:
        """A column as a message names it."""
        return quoted(self.header[index]) if self.named else str(index + 1)

    def sentences(self) -> tuple[int, int, bool]:
        """The two columns, or one twice if its cells hold both; and whether that is a guess."""
        first, second = (
            None if it is None else self._find(it) for it in (self.given.first, self.given.second)
        )
        if first is not None and second is not None:
            return first, second, False
        named = self._sentences_by_name()
        found = self._checked(named) if named else self._sentences_by_content()
        if len(found) == 2 and {first, second} <= {None, *found}:
            guessed = found != named or any(map(self._is_code, found))
            swapped = first == found[1] or second == found[0]
            return (found[1], found[0], guessed) if swapped else (found[0], found[1], guessed)
        if len(found) == 1:
            raise AzmatError(
                f"{self.name}: has one column of sentences, {self.title(found[0])}, and a pair "
                f"needs two. It has {self.shown}. Choose two with --first and --second, or "
                "compare each sentence with a reference: azmat score --reference TEXT."
            )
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

    def _checked(self, named: list[int]) -> list[int]:
        """Usual names can mislead: `candidate` may hold ids, and `source` a language."""
        if len(named) != 2 or not any(self._is_code(i) or self._is_tag(i) for i in named):
            return named
        prose = [i for i in self._texts() if is_prose(self.contents[i])]
        ids = [i for i in named if self._is_code(i) and not TEXT_NAME.search(self.keys[i])]
        return prose if len(prose) == 2 or (ids and len(prose) == 1) else named

    def _sentences_by_content(self) -> list[int]:
        if any(key in pair for pair in PAIRED_NAMES for key in self.keys):
            return []  # sentence1 without sentence2: its partner is missing, not renamed
        texts = self._texts()
        joined = [i for i in texts if holds_pairs(self.body, i)]
        if len(joined) == 1 and not any(is_prose(self.contents[i]) for i in {*texts} - {*joined}):
            return joined * 2
        return texts

    def _texts(self) -> list[int]:
        free = [i for i, key in enumerate(self.keys) if key not in _NOT_SENTENCES]
        free = [i for i in free if not self._is_code(i) or holds_pairs(self.body, i)]
        # Beside sentences, names and categories are not sentences. By themselves they may be.
        untagged = [i for i in free if not self._is_tag(i)]
        if (len(free), len(untagged)) == (2, 1):
            [tag], [text] = {*free} - {*untagged}, untagged
            free = untagged if self._is_list(tag, text) else free
        elif any(is_prose(self.contents[i]) for i in untagged):
            free = untagged
        if len(free) > 2:
            free = [i for i in free if self.contents[i]]
        if len(free) > 2:
            free = [i for i in free if is_prose(self.contents[i])]
        return free

    def _is_list(self, tag: int, text: int) -> bool:
        """Short texts may be the partners of what seems a tag, so they need two signs more."""
        column, key = self.contents[text], self.keys[tag]
        signs = (
            self._has_id_name(tag) or (TAG_NAME.fullmatch(key) and key not in ("item", "category")),
            self.keys[text] in LIST_NAMES,
            is_prose(column) and not is_names(column),
        )
        return is_sentences(column) or sum(map(bool, signs)) > 1

    def _is_code(self, index: int) -> bool:
        return is_numeric(self.contents[index]) or is_ids(self.contents[index])

    def _has_id_name(self, index: int) -> bool:
        return self.named and _ID_NAME.search(self.header[index].strip()) is not None

    def _is_tag(self, index: int) -> bool:
        """Whether a column says whose row it is, or of what kind."""
        column, key = self.contents[index], self.keys[index]
        if self._has_id_name(index):
            return True
        if not is_short(column) or TEXT_NAME.search(key):
            return False
        # One or two short texts in capitals may well be "Yes" or "Paris".
        seems_so = len(column) > 2 and (is_names(column) or is_categories(column))
        return bool(TAG_NAME.fullmatch(key)) or seems_so

    def raters(self) -> tuple[int, ...]:
        """Two or more columns, or none."""
        if self.given.raters:
            found = list(map(self._find, self.given.raters))
            if len(set(found)) < len(found):
                raise AzmatError(f"{self.name}: --rating names one column twice")
            return tuple(found)
        taken = set(map(self._find, self.given.predictions))
        found = [i for i, key in enumerate(self.keys) if RATER_NAME.fullmatch(key)]
        found = [i for i in found if i not in taken and is_ratings(self.contents[i])]
        return tuple(found) if len(found) > 1 and self.given.rating is None else ()

    def rating(
        self, sentences: tuple[int, int], raters: tuple[int, ...], needed: bool
    ) -> int | None:
        if self.given.rating is not None:
            return self._find(self.given.rating)
        if self.given.raters:
            return raters[0]
        taken = {*sentences, *map(self._find, self.given.predictions)}
        free = [i for i in range(len(self.header)) if i not in taken]
        numeric = [i for i in free if is_ratings(self.contents[i])]
        if self.named:
            groups = [[i for i in free if self.keys[i] in names] for names in RATING_NAMES]
            found = next(
                filter(None, [[i for i in g if i in numeric] for g in groups] + groups), []
            )
            if not found and not raters:
                found = [i for i in numeric if self.keys[i] in LABEL_NAMES]
        else:
            found = [
                i for i in numeric if i > min(sentences) or not may_be_row_numbers(self.contents[i])
            ]
        if len(found) == 1:
            return found[0]
        if raters and not found:
            return raters[0]
        if not needed:
            return None
        if not numeric and domain_in_name(Path(self.name)):
            raise AzmatError(f"{self.name}: has no ratings: its STS.gs file is not beside it")
        likely = [i for i in numeric if not self._has_id_name(i)]
        options = " or ".join(f"--rating {i + 1}" for i in (found or likely)[:10]) or "--rating"
        cause = "several columns could be" if found else "no column is clearly"
        raise AzmatError(
            f"{self.name}: {cause} the ratings. It has {self.shown}. "
            f"Call one `gold`, or choose it with {options}."
        )

    def domain(self) -> int | None:
        if self.given.domain is not None:
            return self._find(self.given.domain)
        return next((i for name in DOMAIN_NAMES for i in matching(self.keys, name)), None)
