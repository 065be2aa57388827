"""Each query's best matches, among all the candidates or among a shortlist."""

from collections.abc import Generator, Iterator
from functools import partial
from itertools import islice, tee
from pathlib import Path
from typing import NamedTuple

import numpy as np

from azmat.errors import AzmatError
from azmat.progress import progress_bar
from azmat.runtime.engine import NO_FINITE_SCORE, Engine
from azmat.runtime.workers import open_pool
from azmat.tasks.lists.comparer import Comparer, batches_in
from azmat.tasks.lists.screening import Screen
from azmat.tasks.lists.sentences import SentenceList
from azmat.tasks.lists.shortlist import score_promising

COLUMNS = ("azmat_rank", "azmat_match", "azmat_match_row", "azmat_score", "azmat_note")
MAX_MATCHES = 20_000_000
# Lists within both of these are short, and every pair is scored.
SHORT_LIST, FEW_PAIRS = 2000, 1_000_000
# A query's shortlist is drawn from its nearest candidates: this many, or this share of them.
NEAREST, NEAREST_SHARE = 4000, 0.08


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


class Search:
    """If the two lists are one object, no row is its own match."""

    def __init__(self, queries: SentenceList, candidates: SentenceList, top: int) -> None:
        self._queries, self._is_one_list = queries, queries is candidates
        self._top = min(top, len(candidates))
        self.size = len(queries) * max(min(top, len(candidates) - self._is_one_list), 1)
        if self.size > MAX_MATCHES:
            raise AzmatError(
                f"that would be {self.size:,} matches; the limit is {MAX_MATCHES:,}. "
                "Ask for fewer, or for a matrix."
            )
        # From here on, a query and a candidate are distinct texts.
        self._rows = candidates.rows_by_text()
        self._asked, self._offered = list(queries.rows_by_text()), list(self._rows)
        place = {text: at for at, text in enumerate(self._offered)}
        self._copies = np.array([place.get(text, -1) for text in self._asked], int)
        shape = len(self._asked), min(top + self._is_one_list, len(self._offered))
        self._scores, self._best = np.full(shape, -np.inf), np.zeros(shape, np.int32)

    def needs_shortlist(self, engine: Engine) -> bool:
        """A model without word vectors has no cheaper measure than its own."""
        (queries, kept), candidates = self._best.shape, len(self._offered)
        is_short = candidates <= SHORT_LIST and queries * candidates <= FEW_PAIRS
        return bool(queries and _vectors(engine)) and not is_short and candidates > 10 * kept

    def run(
        self, engine: Engine, exact: bool, workers: int | None, progress: bool
    ) -> Generator[Match, None, None]:
        """In the queries' order, the best first."""
        queries, candidates = len(self._asked), len(self._offered)
        # Workers wait while a shortlist is screened, so they save little time for their memory.
        work = batches_in(queries + candidates, queries * candidates) if exact else 0
        with open_pool(engine, workers, work) as run:
            comparer = Comparer(run, progress)
            if exact:
                for rows, columns, scores in comparer.grid(self._asked, self._offered):
                    self._keep(rows, np.broadcast_to(columns, scores.shape), scores)
            else:
                self._screen(engine, comparer)
            found, ahead = tee(self._matches())
            notes = comparer.notes(pair for _, pair in ahead if pair)
            for match, pair in found:
                yield match._replace(note="; ".join(next(notes))) if pair else match

    def _screen(self, engine: Engine, comparer: Comparer) -> None:
        kept, vectors = self._best.shape[1], _vectors(engine)
        offered = len(self._offered)
        count = min(max(NEAREST, int(NEAREST_SHARE * offered), 10 * kept), offered)
        assert vectors

        def score(group: list[int], near: np.ndarray, *cells: np.ndarray) -> np.ndarray:
            # By candidate, since a model may remember work on recent sentences.
            order = np.argsort(near[cells], kind="stable")
            places = zip(cells[0][order].tolist(), near[cells][order].tolist(), strict=True)
            pairs = [(self._asked[group[at]], self._offered[other]) for at, other in places]
            return comparer.scores(pairs)[order.argsort()]

        with progress_bar(None, "Matching", len(self._asked), comparer.progress, "queries") as bar:
            screen = Screen(self._asked, self._offered, vectors, engine.folders.get("wordnet"))
            for group in screen.groups(count):
                near, measures = screen.nearest(group, count)
                scores = score_promising(measures, kept, partial(score, group, near))
                self._keep(np.array(group), near, scores)
                bar.update(len(group))

    def _keep(self, queries: np.ndarray, candidates: np.ndarray, scores: np.ndarray) -> None:
        """Of equal scores, the query's own copy comes first, and then the alphabet decides."""
        scores = np.hstack([self._scores[queries], np.nan_to_num(scores, nan=-np.inf)])
        best = np.hstack([self._best[queries], candidates])
        order = np.lexsort((best, best != self._copies[queries, None], -scores))
        order = order[:, : self._best.shape[1]]
        self._scores[queries] = np.take_along_axis(scores, order, 1)
        self._best[queries] = np.take_along_axis(best, order, 1)

    def _matches(self) -> Iterator[tuple[Match, tuple[str, str] | None]]:
        place = {text: at for at, text in enumerate(self._asked)}
        for query, text in enumerate(self._queries.texts):
            if problem := self._queries.problems[query]:
                yield Match(query, note=problem), None
                continue
            scored = zip(self._best[place[text]], self._scores[place[text]].tolist(), strict=True)
            rows = (
                (row, score, self._offered[candidate])
                for candidate, score in scored
                if score > -np.inf
                for row in self._rows[self._offered[candidate]]
                if not (self._is_one_list and row == query)
            )
            rank = 0
            for rank, (row, score, other) in enumerate(islice(rows, self._top), 1):
                yield Match(query, rank, row, score), (text, other)
            if not rank:
                is_alone = len(self._offered) <= self._is_one_list
                note = "there is nothing to match it with" if is_alone else NO_FINITE_SCORE
                yield Match(query, note=note), None


def _vectors(engine: Engine) -> Path | None:
    roles = [role for role in sorted(engine.folders) if role.partition(".")[0] == "vectors"]
    return engine.folders[roles[0]] if roles else None
