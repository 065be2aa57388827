"""A list's rows, some of which cannot be scored."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from azmat.runtime.inputs import Sentences, given_sentences
from azmat.text import normalise, sentence_problem


@dataclass(frozen=True)
class SentenceList:
    given: Sequence[str]
    texts: Sequence[str]  # normalised
    problems: Sequence[str]  # why each row cannot be scored, or ""

    @classmethod
    def of(cls, sentences: Sentences, name: str) -> Self:
        """A caller's list. Rows that cannot be scored keep their places, with a warning."""
        given = given_sentences(sentences, name)
        texts = list(map(normalise, given))
        problems = list(map(sentence_problem, texts))
        if bad := [at for at, problem in enumerate(problems) if problem]:
            count = f"{len(bad)} of {len(texts)} sentences in {name}"
            warnings.warn(f"no score for {count}; item {bad[0]}: {problems[bad[0]]}", stacklevel=3)
        return cls(given, texts, problems)

    def __len__(self) -> int:
        return len(self.texts)

    def rows_by_text(self) -> dict[str, list[int]]:
        """The usable rows. The texts are sorted, so that no result depends on the rows' order."""
        rows: dict[str, list[int]] = {}
        for row, text in enumerate(self.texts):
            if not self.problems[row]:
                rows.setdefault(text, []).append(row)
        return dict(sorted(rows.items()))
