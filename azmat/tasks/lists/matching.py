"""Each query's best matches, among all the candidates or among a shortlist."""

from collections.abc import Generator, Hashable, Iterator
from heapq import heappop, heappush
from itertools import islice, tee
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from azmat.errors import AzmatError
from azmat.lazy import pd
from azmat.runtime.engine import NO_FINITE_SCORE, Engine, announce
from azmat.runtime.inputs import given_count
from azmat.runtime.workers import open_pool
from azmat.tasks.lists.matrix import RELATED, Comparer, SentenceList, batches_in
from azmat.tasks.lists.shortlist import FIRST_FINALISTS, FIRST_ROUND, shortlists, vectors_of

COLUMNS = ("azmat_rank", "azmat_match", "azmat_match_row", "azmat_score", "azmat_note")
MAX_MATCHES = 20_000_000
TOP = 5
# Of a list this short, every candidate is scored.
SHORT_LIST = 2000
# In a shortlist, a one-to-one match is one of the query's best so many.
CHOICES = 20
NO_GROUP = -1


class Match(NamedTuple):
    """A query without any match has one of these, with a note."""

    query: int  # rows, from 0
    rank: int | None = None
    candidate: int | None = None
    score: float = np.nan
    note: str = ""

    def cells(self, candidates: SentenceList) -> list[str | float | None]:
        """One for each of COLUMNS."""
        if self.candidate is None:
            return [None, None, None, None, self.note]
        text, score = candidates.given[self.candidate], float(f"{self.score:.7g}")
        return [self.rank, text, self.candidate + 1, score, self.note]


class Items:
    """A list's distinct sentences in alphabetical order, once for each group that has them."""

    def __init__(self, sentences: SentenceList, numbers: dict[Hashable, int]) -> None:
        rows: dict[tuple[str, int], list[int]] = {}
        for text, places in sentences.rows_by_text().items():
            for row in places:
                group = sentences.groups[row] if sentences.groups else None
                rows.setdefault((text, numbers.setdefault(group, len(numbers))), []).append(row)
        self.texts, self.rows = [text for text, _ in rows], list(rows.values())
        self.groups = np.array([group for _, group in rows], int)


class Search:
    """If the two lists are one object, no row is its own match. Nor is any of its group."""

    def __init__(
        self,
        queries: SentenceList,
        candidates: SentenceList,
        top: int | None = None,
        min_score: float | None = None,
        one_to_one: bool = False,
    ) -> None:
        if one_to_one and top not in (None, 1):
            raise AzmatError("one-to-one matches are one for each query; leave out `top`")
        if min_score is not None and not (isinstance(min_score, Real) and np.isfinite(min_score)):
            raise AzmatError(f"the minimum score must be a number, not {min_score!r:.80}")
        if bool(queries.groups) != bool(candidates.groups) and len(queries) and len(candidates):
            raise AzmatError("give the groups of both the queries and the candidates")
        top = 1 if one_to_one else TOP if top is None else given_count(top, "top")
        self._queries, self._candidates = queries, candidates
        self._is_one_list, self._one_to_one = queries is candidates, one_to_one
        self._top, self._min_score = min(top, len(candidates)), min_score
        self.size = len(queries) * max(min(top, len(candidates) - self._is_one_list), 1)
        _check_size(self.size, "matches", "Ask for fewer, or for a matrix.")
        numbers: dict[Hashable, int] = {None: NO_GROUP}
        self._asked, self._offered = Items(queries, numbers), Items(candidates, numbers)
        # Equal texts get equal numbers.
        places = {text: at for at, text in enumerate(self._offered.texts)}
        self._own_text = np.array([places.get(text, -1) for text in self._asked.texts], int)
        self._text = np.array([places[text] for text in self._offered.texts], int)

    def needs_shortlist(self, engine: Engine) -> bool:
        """A model without word vectors has no cheaper measure than its own."""
        is_long = len(self._offered.texts) > max(SHORT_LIST, 10 * self._kept(exact=False))
        return bool(is_long and self._asked.texts and vectors_of(engine))

    def run(
        self, engine: Engine, exact: bool, workers: int | None, progress: bool
    ) -> Generator[Match, None, None]:
        """In the queries' order, the best first."""
        exact = exact or not self.needs_shortlist(engine)
        asked, offered = texts = self._asked.texts, self._offered.texts
        shape = len(asked), self._kept(exact)
        if self._one_to_one:
            _check_size(shape[0] * shape[1], "pairs to choose among", "Split the lists.")
        self._scores, self._best = np.full(shape, -np.inf), np.zeros(shape, np.int32)
        pairs = len(asked) * (len(offered) if exact else 2 * FIRST_ROUND)
        if progress:
            related = RELATED * pairs / (1 + self._is_one_list)
            announce(engine.file, related if exact else 3 * FIRST_FINALISTS * len(asked))
        with open_pool(engine, workers, batches_in(len(asked) + len(offered), pairs)) as run:
            comparer = Comparer(run, progress)
            least = -np.inf if self._min_score is None else self._min_score
            tiles = comparer.grid(*texts)
            if not exact:
                tiles = shortlists(engine, comparer, texts, self._is_barred, shape[1], least)
            for tile in tiles:
                self._keep(*tile)
            found, ahead = tee(self._matches())
            rows = ((m.query, m.candidate) for m in ahead if m.candidate is not None)
            first, second = self._queries.texts, self._candidates.texts
            notes = comparer.notes((first[i], second[j]) for i, j in rows)
            for match in found:
                yield match._replace(note="; ".join(next(notes))) if match.rank else match

    def frame(self, matches: Iterator[Match], queries: Any) -> "pd.DataFrame":
        """A row for each match, under its query's position, or its label if ``queries`` has any."""
        found = list(matches)
        index: Any = [match.query for match in found]
        index = queries.index[index] if isinstance(queries, pd.Series | pd.DataFrame) else index
        given = self._queries.given
        rows = [[given[match.query], *match.cells(self._candidates)] for match in found]
        types = {"azmat_rank": "Int64", "azmat_match_row": "Int64", "azmat_score": float}
        return pd.DataFrame(rows, index, ["query", *COLUMNS]).astype(types)

    def _kept(self, exact: bool) -> int:
        """For each query. In one-to-one matching, each other query may take one of them."""
        wanted = (len(self._queries) if exact else CHOICES) if self._one_to_one else self._top
        return min(wanted + self._is_one_list, len(self._offered.texts))

    def _is_barred(self, queries: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        groups = self._asked.groups[queries]
        return (groups == self._offered.groups[candidates]) & (groups != NO_GROUP)

    def _keep(self, queries: np.ndarray, candidates: np.ndarray, scores: np.ndarray) -> None:
        """Of equal scores, the query's own text comes first, and then the alphabet decides."""
        is_out = np.isnan(scores) | self._is_barred(queries[:, None], candidates)
        best = np.hstack([self._best[queries], np.broadcast_to(candidates, scores.shape)])
        scores = np.hstack([self._scores[queries], np.where(is_out, -np.inf, scores)])
        is_other = self._text[best] != self._own_text[queries, None]
        # The last digits of a score depend on its batch.
        order = np.lexsort((best, is_other, -scores.round(5)))[:, : self._best.shape[1]]
        self._scores[queries] = np.take_along_axis(scores, order, 1)
        self._best[queries] = np.take_along_axis(best, order, 1)

    def _choices(self, item: int, query: int) -> Iterator[tuple[int, float]]:
        """The rows that could match a query, with their scores, the best first."""
        for candidate, score in zip(self._best[item], self._scores[item], strict=True):
            if score == -np.inf or (self._min_score is not None and score < self._min_score - 1e-5):
                return
            rows = self._offered.rows[candidate]
            yield from ((row, score) for row in rows if not (self._is_one_list and row == query))

    def _assigned(self, items: dict[int, int]) -> dict[int, list[tuple[int, float]]]:
        """The best pair of all, then the best of those whose sides are both free, and so on."""
        choices = {query: self._choices(item, query) for query, item in items.items()}
        waiting: list[tuple[float, bool, int, int, int, float]] = []
        assigned, taken = {}, set[int]()

        def offer(query: int) -> None:
            for row, score in islice((pair for pair in choices[query] if pair[0] not in taken), 1):
                is_other = self._queries.texts[query] != self._candidates.texts[row]
                heappush(waiting, (-round(score, 5), is_other, items[query], query, row, score))

        for query in items:
            offer(query)
        while waiting:
            *_, query, row, score = heappop(waiting)
            if row in taken:
                offer(query)
            else:
                assigned[query] = [(row, score)]
                taken.add(row)
        return assigned

    def _matches(self) -> Iterator[Match]:
        items = {row: item for item, rows in enumerate(self._asked.rows) for row in rows}
        assigned = self._assigned(items) if self._one_to_one else None
        for query, problem in enumerate(self._queries.problems):
            own = [] if problem else list(islice(self._choices(items[query], query), self._top))
            found = own if assigned is None else assigned.get(query, [])
            for rank, (row, score) in enumerate(found, 1):
                yield Match(query, rank, row, score)
            if not found:
                taken = own and "each of its matches went to a sentence that is at least as near"
                yield Match(query, note=problem or taken or self._why_none(items[query]))

    def _why_none(self, item: int) -> str:
        groups, own = self._offered.groups, self._asked.rows[item][:1]
        if not len(groups) or (self._is_one_list and self._offered.rows == [own]):
            return "there is nothing to match it with"
        if groups[0] != NO_GROUP and (groups == self._asked.groups[item]).all():
            return "no candidate is outside its group"
        if self._min_score is not None:
            return f"no candidate scores {self._min_score:g} or more"
        return NO_FINITE_SCORE


def _check_size(size: int, what: str, advice: str) -> None:
    if size > MAX_MATCHES:
        raise AzmatError(f"that would be {size:,} {what}; the limit is {MAX_MATCHES:,}. {advice}")
