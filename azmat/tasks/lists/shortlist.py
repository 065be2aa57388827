"""Score only the candidates that could be among a query's best, in a cascade.

A screen ranks the candidates. They are scored in that order, in rounds that double in length,
until the query's matches stand well clear of the latest round. A model with a quick part does
this with that part, and then again, whole, in the order of the quick scores. Each step looks at
one query's own pairs, so its matches do not depend on the other queries.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from azmat.batches import batches
from azmat.resources.wordnet import fetch_wordnet
from azmat.runtime.engine import Engine, job, parser_in
from azmat.systems.system import Resources
from azmat.tasks.lists.comparer import Comparer
from azmat.tasks.lists.screening import Screen

# The first round after the screen, and after a model's quick part; and the longest shortlist.
FIRST_ROUND, FIRST_FINALISTS, LONGEST = 128, 16, 4096
# The standard deviations by which the last match must exceed the mean of the latest round.
MARGIN = 3.5
MOST_PAIRS, SECTION = 4_000_000, 20_000  # pairs and candidates at a time


def shortlists(
    engine: Engine,
    comparer: Comparer,
    texts: tuple[Sequence[str], Sequence[str]],
    is_barred: Callable[[np.ndarray, np.ndarray], np.ndarray],
    top: int,
    min_score: float,
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Some queries, the candidates of each, and their scores, which are NaN where left out."""
    asked, offered = texts
    vectors, wordnet = vectors_of(engine), engine.folders.get("wordnet") or fetch_wordnet()
    assert vectors
    encoded = _encoded([*asked, *offered], comparer) if "encoder" in engine.folders else None
    screen = Screen([*asked, *offered], vectors, wordnet, encoded)
    width, everyone = min(max(LONGEST, 16 * top), len(offered)), np.arange(len(offered))

    def nearest(query: int, measures: np.ndarray) -> np.ndarray:
        measures[is_barred(np.array(query), everyone)] = -np.inf
        near = np.flatnonzero(measures >= np.partition(measures, -width)[-width])
        return near[np.argsort(-measures[near], kind="stable")[:width]]

    def rounds(queries: np.ndarray, near: np.ndarray, first: int, quick: bool) -> np.ndarray:
        def score(rows: np.ndarray, ranks: np.ndarray) -> np.ndarray:
            # A block of few queries is quick, and a section's candidates fit in memory.
            order = np.lexsort((rows, near[rows, ranks] // SECTION))
            places = zip(queries[rows[order]], near[rows, ranks][order], strict=True)
            pairs = [(asked[query], offered[candidate]) for query, candidate in places]
            return comparer.scores(pairs, quick)[order.argsort()]

        return score_in_rounds(score, ~is_barred(queries[:, None], near), first, top, min_score)

    measured = enumerate(screen.measures(range(len(asked)), slice(len(asked), None)))
    ranked = ((query, nearest(query, measures)) for query, measures in measured)
    is_cascade = next(comparer.run(_has_quick_part, [None]))
    with comparer.bar("Matching", len(asked), "queries") as bar:
        for group in batches(ranked, MOST_PAIRS / width):
            queries, near = map(np.array, zip(*group, strict=True))
            scores = rounds(queries, near, FIRST_ROUND, quick=True)
            if is_cascade:
                near = np.take_along_axis(near, np.argsort(-scores, kind="stable"), 1)
                scores = rounds(queries, near, FIRST_FINALISTS, quick=False)
            yield queries, near, scores
            bar.update(len(queries))


def score_in_rounds(
    score: Callable[[np.ndarray, np.ndarray], np.ndarray],
    allowed: np.ndarray,
    first: int,
    top: int,
    min_score: float = -np.inf,
) -> np.ndarray:
    """Queries by ranked candidates, NaN where unscored. ``score`` takes some cells' places."""
    scores, active = np.full(allowed.shape, np.nan), np.arange(len(allowed))
    start, end = 0, max(first, 2 * top)
    while len(active) and start < allowed.shape[1]:
        rows, ranks = allowed[active, start:end].nonzero()
        scores[active[rows], start + ranks] = score(active[rows], start + ranks)
        found = np.nan_to_num(scores[active, :end], nan=-np.inf)
        to_beat = np.sort(found)[:, -min(top, found.shape[1])].clip(min_score)
        latest = np.ma.masked_invalid(found[:, end // 2 :])
        reach = (latest.mean(axis=1) + MARGIN * latest.std(axis=1)).filled(np.inf)
        active, start, end = active[reach > to_beat], end, 2 * end
    return scores


def vectors_of(engine: Engine) -> Path | None:
    roles = [role for role in sorted(engine.folders) if role.partition(".")[0] == "vectors"]
    return engine.folders[roles[0]] if roles else None


def _encoded(texts: Sequence[str], comparer: Comparer) -> np.ndarray:
    vectors = []
    with comparer.bar("Encoding", len(texts), "sentences") as bar:
        for found in comparer.run(_sentence_vectors, batches(texts, 100_000, len)):
            vectors.append(found)
            bar.update(len(found))
    return np.concatenate(vectors)


@job
def _sentence_vectors(engine: Engine, texts: list[str]) -> np.ndarray:
    from azmat.vectors.encoder import Encoder

    resources = Resources(engine.folders, parser_in(engine.folders))
    return resources.open("encoder", Encoder).sentence_vectors(texts)


@job
def _has_quick_part(engine: Engine, _: None) -> bool:
    return engine.scorer.quick is not None
