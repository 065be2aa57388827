"""Score only the candidates that could be among a query's best, in a cascade.

A screen ranks the candidates. They are scored in that order, in rounds that double in length,
until the query's matches stand well clear of the latest round. A model with a quick part does
this with that part, and then again, whole, in the order of the quick scores. Each step looks at
one query's own pairs, so its matches do not depend on the other queries.
"""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from azmat.english.frequency import HALF_WEIGHT
from azmat.english.normalisation import has_markup, normalise_english
from azmat.english.wordnet import WordNet
from azmat.resources.wordnet import fetch_wordnet
from azmat.runtime.engine import Engine, job, parser_in
from azmat.systems.additive.lexicon import KEY_LETTERS, LINKS, TRAITS, Lexeme, Lexicon, fit_space
from azmat.systems.additive.segments import unit
from azmat.systems.system import Resources
from azmat.tasks.lists.matrix import Comparer, Tile
from azmat.text import batches
from azmat.vectors.store import open_store

# The first round after the screen, and after a model's quick part; and the longest shortlist.
FIRST_ROUND, FIRST_FINALISTS, LONGEST = 128, 16, 4096
# The standard deviations by which the last match must exceed the mean of the latest round.
MARGIN = 3.5
MOST_PAIRS, SECTION = 4_000_000, 20_000  # pairs and candidates at a time

# The similarity of two words is one byte, and a word has this with itself.
SAME = 255
# Words that begin alike mostly share a stem, or are one word misspelled.
SAME_STEM = 0.95
# All numbers have close vectors. Their similarity is multiplied by this.
OTHER_NUMBER = 0.55
# The share of the gap to 1 that one of these links in WordNet closes.
LINKED, CLOSE_LINKS = 0.4, ("definition", "synonym", "derivation", "hypernym", "similar")
# The weight, beside the overlap, of the cosine of two sums of word vectors.
SUMMED = 0.15
# What a candidate loses by the logarithm of its length. Short ones score higher with strangers.
LENGTH = 0.025
# Queries are taken in groups, to bound the table of their words by the candidates.
TABLE_BYTES = 200_000_000
_WORD = re.compile(r"\w+(?:[.,]\d+)*|[^\w\s\x00-\x7f\u2000-\u206f]")
ByCell = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from queries and their candidates


def shortlists(
    engine: Engine, comparer: Comparer, texts: tuple, is_barred: ByCell, top: int, min_score: float
) -> Iterator[Tile]:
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
    is_cascade = comparer.has("quick")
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
    score: ByCell, allowed: np.ndarray, first: int, top: int, min_score: float = -np.inf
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


class Screen:
    """How much of each sentence has a similar word in the other, plus the sentences' cosine.

    ``encoded`` has an encoder's unit vector for each of the texts, if the model has an encoder.
    """

    def __init__(
        self, texts: Sequence[str], vectors: Path, wordnet: Path, encoded: np.ndarray | None = None
    ) -> None:
        store, numbers = open_store(vectors), dict[Hashable, int]()
        lexicon = Lexicon(store, fit_space(store), WordNet(wordnet))
        self._bags = _incidence(map(_words, texts), numbers)
        # This tag reads "two" as 2, and leaves any other word all its senses.
        tokens = [(word, lexicon.wordnet.base_form(word), "NUM", "") for word in map(str, numbers)]
        lexemes = [lexeme for some in batches(tokens, 4000) for lexeme in lexicon.lexemes(some)]
        table = np.array([lexeme.row for lexeme in lexemes])
        traits = dict(zip(TRAITS, table.T, strict=False))
        self._directions = np.ascontiguousarray(table[:, len(TRAITS) :])
        self._weights = traits["norm"] / (1 + traits["frequency"] / (0.3 * HALF_WEIGHT))
        self._damping = np.where(traits["number"], OTHER_NUMBER, 1).astype(np.float32)
        self._lemmas = _incidence([lexeme.lemma] for lexeme in lexemes)
        self._stems = _incidence([one.form[:KEY_LETTERS]] * one.form.isalpha() for one in lexemes)
        self._links = _links(lexemes, lexicon)
        if encoded is None:
            encoded = unit(self._bags @ (self._directions * self._weights[:, None]))
            encoded *= SUMMED**0.5
        self._sentences = encoded

    def measures(self, queries: range, candidates: slice) -> Iterator[np.ndarray]:
        """Each query's measure with each candidate. Both are places in ``texts``."""
        theirs, weights = self._bags[candidates], self._weights
        totals, lengths = SAME * (theirs @ weights), np.diff(self._bags.indptr)
        handicaps = LENGTH * np.log1p(totals / SAME)
        for group in batches(queries, TABLE_BYTES / max(theirs.shape), lengths.item):
            ours = self._bags[group]
            words, places = np.unique(ours.indices, return_inverse=True)
            alike = np.concatenate([self._similarities(np.array(w)) for w in batches(words, 128)])
            best = best_matches(alike, theirs)
            cosines = self._sentences[group] @ self._sentences[candidates].T
            for own, cosine in zip(np.split(places, ours.indptr[1:-1]), cosines, strict=True):
                weight = weights[words[own]]
                covered = np.einsum("i,ij", weight / (SAME * weight.sum()), best[own])
                covering = theirs @ (weights * alike[own].max(axis=0)) / totals
                yield (covered + covering) / 2 + cosine - handicaps

    def _similarities(self, words: np.ndarray) -> np.ndarray:
        """These words by all words."""
        alike = (self._directions[words] @ self._directions.T).clip(0, 1)
        alike *= np.minimum.outer(self._damping[words], self._damping)
        seeking, offering = self._links
        linked = (seeking[words] @ offering).nonzero()
        alike[linked] += LINKED * (1 - alike[linked])
        for kinds, similarity in ((self._stems, SAME_STEM), (self._lemmas, 1)):
            alike[(kinds @ kinds[words].T).T.nonzero()] = similarity
        return (alike * SAME).astype(np.uint8)


def best_matches(alike: np.ndarray, bags: csr_array) -> np.ndarray:
    """For each row of ``alike`` and each bag, the highest entry among the bag's words."""
    by_word, lengths = np.ascontiguousarray(alike.T), np.diff(bags.indptr)
    best = np.empty((bags.shape[0], len(alike)), alike.dtype)
    # Bags of one length make a block, whose maximum is far quicker than a `reduceat`.
    for length in np.unique(lengths):
        members = np.flatnonzero(lengths == length)
        for block in np.array_split(members, len(members) * length // 1000 + 1):
            words = bags.indices[bags.indptr[block, None] + np.arange(length)]
            best[block] = by_word[words].max(axis=1)
    return np.ascontiguousarray(best.T)


def _words(text: str) -> list[str]:
    # Normalising every text would take a tenth as long as parsing it.
    text = normalise_english(text) if has_markup(text) else unicodedata.normalize("NFKC", text)
    return _WORD.findall(re.sub("n['’]t", " not", text.lower())) or [text]


def _links(lexemes: Sequence[Lexeme], lexicon: Lexicon) -> tuple[csr_array, csr_array]:
    """Their product is not 0 for two words of which either seeks a key that the other offers."""
    is_close = np.isin(LINKS, CLOSE_LINKS)
    seeking, offering = [], []
    for lexeme in lexemes:
        sought = offered = np.empty(0, int)
        if lexeme.row[TRAITS.index("frequency")] < HALF_WEIGHT:
            described = lexicon.describe(lexeme)
            keys, kinds = np.divmod(described.sought, len(LINKS))
            sought, offered = keys[is_close[kinds]], described.offered
        seeking.append(np.concatenate([2 * sought, 2 * offered + 1]).tolist())
        offering.append(np.concatenate([2 * offered, 2 * sought + 1]).tolist())
    both = _incidence(seeking + offering)
    return both[: len(lexemes)], both[len(lexemes) :].T.tocsr()


def _incidence(groups: Iterable[Iterable], numbers: dict[Hashable, int] | None = None) -> csr_array:
    """Groups by members, which are numbered as they come, with an entry for each occurrence."""
    numbers = {} if numbers is None else numbers
    members, ends = list[int](), [0]
    for group in groups:
        members += [numbers.setdefault(member, len(numbers)) for member in group]
        ends.append(len(members))
    entries = np.ones(len(members), np.float32), *(np.array(x, np.int32) for x in (members, ends))
    return csr_array(entries, shape=(len(ends) - 1, len(numbers)))
