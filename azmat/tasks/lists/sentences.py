"""A list's rows, some of which cannot be scored."""

import warnings
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from azmat.errors import AzmatError
from azmat.runtime.inputs import Sentences, given_sentences
from azmat.text import normalise, sentence_problem


@dataclass(frozen=True)
class SentenceList:
    given: Sequence[str]
    texts: Sequence[str]  # normalised
    problems: Sequence[str]  # why each row cannot be scored, or ""
    groups: Sequence[Hashable] = ()  # each row's or None, if the list has groups

    @classmethod
    def of(cls, sentences: Sentences, name: str, groups: Iterable[Any] | None = None) -> Self:
        """A caller's list. Rows that cannot be scored keep their places, with a warning."""
        given = given_sentences(sentences, name)
        texts = list(map(normalise, given))
        problems = list(map(sentence_problem, texts))
        if bad := [at for at, problem in enumerate(problems) if problem]:
            count = f"{len(bad)} of {len(texts)} sentences in {name}"
            warnings.warn(f"no score for {count}; item {bad[0]}: {problems[bad[0]]}", stacklevel=3)
        return cls(given, texts, problems, () if groups is None else _groups(groups, given, name))

    def __len__(self) -> int:
        return len(self.texts)

    def rows_by_text(self) -> dict[str, list[int]]:
        """The usable rows. The texts are sorted, so that no result depends on the rows' order."""
        rows: dict[str, list[int]] = {}
        for row, text in enumerate(self.texts):
            if not self.problems[row]:
                rows.setdefault(text, []).append(row)
        return dict(sorted(rows.items()))


def _groups(groups: Iterable[Any], sentences: Sequence[str], name: str) -> list[Hashable]:
    import pandas as pd

    values = list(groups) if pd.api.types.is_list_like(groups, allow_sets=False) else []
    if len(values) != len(sentences) or not all(map(pd.api.types.is_scalar, values)):
        raise AzmatError(f"the groups must be a list of names, one for each of the {name}")
    return [None if pd.isna(value) else group_name(value) for value in values]


def group_name(value: Any) -> Hashable:
    """Neither case nor blanks tell groups apart, and a blank is no group."""
    return (normalise(value).casefold() or None) if isinstance(value, str) else value
