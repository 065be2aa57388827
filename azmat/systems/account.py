"""One account of a pair: its score, and what each word has to do with it.

Points, labels, coverage and every view of an explanation are read from this.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.optimize import linear_sum_assignment

from azmat.english.frequency import is_punctuation, word_weights
from azmat.english.normalisation import source_spans
from azmat.text import TextPair, normalise
from azmat.trees.sentence import ParsedPair, TreeKind
from azmat.trees.tree import Tree

# A word that is matched less well than this counts as not said by the other sentence.
MATCHED = 0.5
# Each kind of conflict, and the contributions that charge for it. A chunk is named for the first.
CONFLICTS = {
    "negation": ("negation",),
    "role": ("role swap", "modifier swap", "word class", "word order"),
    "opposites": ("opposites", "antonyms"),
    "numbers": ("numbers",),
    "question": ("question",),
    "contradiction": ("contradiction",),
}
_WORD = re.compile(r"\w+(?:['’]\w+)*|\S")
Bounds = tuple[float, float] | None  # to which scores are clipped, if they are


@dataclass(frozen=True)
class Comparison:
    """How a system sees the nodes of two sentences' trees."""

    sentences: ParsedPair
    tree_kind: TreeKind
    similarities: np.ndarray  # nodes of the first tree by nodes of the second
    alignment: list[tuple[int, int, float]]  # node, node, similarity: words, then phrases

    @property
    def trees(self) -> list[Tree]:
        return [sentence.tree(self.tree_kind) for sentence in self.sentences]

    @cached_property
    def node_texts(self) -> list[list[str]]:
        sides = zip(self.sentences, self.trees, strict=True)
        return [[" ".join(side.words[slice(*span)]) for span in tree.spans] for side, tree in sides]


@dataclass(frozen=True, eq=False)
class Account:
    """Each array has an entry for each word of A and then of B, punctuation included."""

    texts: TextPair  # as the user gave them
    intercept: float
    bounds: Bounds
    contributions: Mapping[str, float]  # With the intercept, they add up to the raw score.
    spans: np.ndarray  # start and end, in characters of the word's text
    weight: np.ndarray  # how much it matters; 0 for punctuation
    match: np.ndarray  # how well the other sentence says it, from 0 to 1 for the same meaning
    partner: np.ndarray  # its word in the other sentence, one to one, or -1
    conflicts: np.ndarray  # of objects: a key of CONFLICTS, or ""
    similarity: np.ndarray  # A's words by B's; 1 only for forms of one word
    covered: tuple[float, float]  # how much of A is said by B, and of B by A
    # By contribution, what it gives each word. The rest of it is for the pair as a whole.
    shares: Mapping[str, np.ndarray] = field(default_factory=dict)
    sentences: ParsedPair | None = None  # the parses whose words these are
    compare: Callable[[], Comparison] | None = None  # Only one pair's page needs the trees.

    @classmethod
    def of_words(
        cls, texts: TextPair, intercept: float, bounds: Bounds, contributions: Mapping[str, float]
    ) -> Self:
        """For a system that judges no words. A word is matched by its copy alone."""
        sides = [_WORD.findall(normalise(text)) for text in texts]
        a, b = (np.array([word.casefold() for word in side], object) for side in sides)
        is_word = [np.array([not is_punctuation(word) for word in side]) for side in sides]
        is_word = [side if side.any() else ~side for side in is_word]
        similarity = 1.0 * (a[:, None] == b) * np.outer(*is_word)
        i, j = linear_sum_assignment(similarity, maximize=True)
        i, j = (words[similarity[i, j] > 0] for words in (i, j))
        partner = np.full(len(a) + len(b), -1)
        partner[i], partner[len(a) + j] = len(a) + j, i
        match = 1.0 * (partner >= 0)
        weight = word_weights([*a, *b]).clip(1e-3) * np.concatenate(is_word)
        said, whole = np.add.reduceat([weight * match, weight], [0, len(a)], axis=1)
        spans = np.concatenate(list(map(source_spans, texts, map(normalise, texts), sides)))
        words = spans, weight, match, partner, np.full(len(match), "", object), similarity
        covered = float(said[0] / whole[0]), float(said[1] / whole[1])
        return cls(texts, intercept, bounds, contributions, *words, covered)

    @property
    def raw_score(self) -> float:
        return self.intercept + sum(self.contributions.values())

    @property
    def score(self) -> float:
        return float(np.clip(self.raw_score, *self.bounds)) if self.bounds else self.raw_score

    @property
    def points(self) -> np.ndarray:
        """What each word adds to the score."""
        return sum(self.shares.values(), np.zeros(len(self.match)))

    @property
    def in_a(self) -> np.ndarray:
        return np.arange(len(self.match)) < len(self.similarity)

    @property
    def difference(self) -> np.ndarray:
        """How much each word sets the sentences apart: its weight, unmatched or in conflict."""
        return self.weight * np.where(self.conflicts != "", 1, 1 - self.match)

    def adding(self, name: str, points: float, over: np.ndarray | None = None) -> Self:
        """With this contribution, new or not, shared among the words in proportion to ``over``.

        That is ``difference`` unless given. Where it is all 0, no word gets a share.
        """
        over = self.difference if over is None else over
        shares = {**self.shares, name: points * over / (over.sum() or 1)}
        return replace(self, contributions={**self.contributions, name: points}, shares=shares)

    def naming(self, conflict: str, words: np.ndarray) -> Self:
        """With this conflict on the words under a mask, unless they have one already."""
        conflicts = np.where(words & (self.conflicts == ""), conflict, self.conflicts)
        return replace(self, conflicts=conflicts)

    def equating(self, words: np.ndarray) -> Self:
        """With the words under a mask found to be said by the other sentence, in no conflict."""
        conflicts = np.where(words, "", self.conflicts)
        return replace(self, match=np.where(words, 1.0, self.match), conflicts=conflicts)


def alternatives(account: Account, by: int) -> Iterator[str]:
    """What else this side allows where it has the other's words: "" if it sets a condition."""
    # The entailment model takes "it grows or shrinks" and "if so, it grows" to say "it grows".
    assert account.sentences
    parse, is_own = account.sentences[by].dependencies, account.in_a == (by == 0)
    is_matched = ((account.match >= MATCHED) & (account.partner >= 0))[is_own]
    words, has_all = parse.words, (account.match[~is_own] == 1).all()
    for word in np.flatnonzero(~is_matched):
        form, head = words[word].lower(), parse.heads[word]
        is_condition = form in ("if", "unless") and words[word - 1].lower() != "even"
        if is_condition and has_all and (is_matched[head] or is_matched[parse.heads[head]]):
            yield ""
        if form == "or":
            conjuncts = {head}
            for other, (label, first) in enumerate(zip(parse.labels, parse.heads, strict=True)):
                if label == "conj" and head in (first, other):
                    conjuncts |= {first, other}
            if len({is_matched[conjunct] for conjunct in conjuncts}) == 2:
                own = min(conjuncts)
                yield " ".join(words[:own] + words[word + 1 :] if is_matched[own] else words[:word])
