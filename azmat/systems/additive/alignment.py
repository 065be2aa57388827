"""Step 2: give each word its nearest word in the other sentence, and a partner one to one."""

from collections.abc import Iterator, Sequence

import numpy as np

from azmat.systems.additive.block import Block, Reading, ReadPair, Words
from azmat.systems.additive.lexicon import Lexicon
from azmat.systems.additive.relations import BITS, RELATIONS, Relations
from azmat.systems.additive.segments import lesser, swapped

# Tokens in a block's distinct sentences. Its tables grow as the square of this.
BLOCK_TOKENS = 7000
# Cells a batch: enough to spread numpy's overhead, few enough to stay in the processor's cache.
BATCH_CELLS = 200_000
# Among like words, the one whose governor and neighbours also match wins, by up to this share.
CONTEXT = 0.1
WRITTEN_AS_ONE = 0.9
# The least similarity at which two partners are taken to stand for the same thing.
LINKED = 0.55


class Alignment:
    """Each array has one entry per word. A word with no partner has -1, and similarity 0."""

    def __init__(self, words: Words, relations: Relations) -> None:
        self.words, cells, bounds = words, words.cells, words.segments.bounds
        self.cosines = words.cosines(words.block.vectors)  # one per cell
        self.similarities = similarity = self._similarities(relations)  # one per cell
        before, after = words.indices - 1, words.indices + 1
        before[bounds[:-1]] = after[bounds[1:] - 1] = -1
        context = cells.shifted(similarity, words.governor)
        context += cells.shifted(similarity, before)
        context += cells.shifted(similarity, after)
        preference = similarity * (1 + CONTEXT / 3 * context)
        self.nearest = cells.best(preference)
        self.nearest_similarity = cells.largest(similarity).astype(float)
        self.differs = ~words.same(self.nearest)

        # Squared, so that one good link is not given up for two poor ones.
        importance = words.of(words.block.weight**0.25)
        costs = np.maximum(preference, 0) ** 2 * cells.of_first(-importance)
        costs *= importance.take(cells.second)
        i, j = cells.assign(costs)
        self.partner, self.partner_similarity = np.full(len(words), -1), np.zeros(len(words))
        self.partner[i], self.partner[j] = j, i
        self.partner_similarity[i] = self.partner_similarity[j] = similarity[cells.at(i, j)]
        self.linked = self.partner_similarity >= LINKED

    def equate(self, mask: np.ndarray) -> None:
        """Count these words as all but matched, as "unhappy" is by "not happy"."""
        self.nearest[mask], self.differs[mask] = np.flatnonzero(mask), False
        for similarity in (self.nearest_similarity, self.partner_similarity):
            similarity[mask] = similarity[mask].clip(WRITTEN_AS_ONE)

    def _similarities(self, relations: Relations) -> np.ndarray:
        """Cosines, raised for words that share a lemma, are related, or are spelled alike."""
        words, cells, types = self.words, self.words.cells, self.words.type
        in_table = cells.of_first(types * len(relations.bits)) + types.take(cells.second)
        similarity, bits = self.cosines.copy(), relations.bits.take(in_table)
        related = np.flatnonzero(bits != 0)
        same = related[bits[related] & BITS["same"] > 0]
        similarity[same] = 1
        # Relations count only between content words that have no copy in the other sentence.
        uncopied = words.trait("content") > 0
        uncopied[cells.first[same]] = uncopied[cells.second[same]] = False
        related = related[uncopied[cells.first[related]] & uncopied[cells.second[related]]]
        i, j = cells.first[related], cells.second[related]
        strengths = relations.strengths(types[i], types[j])
        gain = np.max([share * strengths[name] for name, share in RELATIONS.items()], axis=0)
        similarity[related] += (1 - similarity[related]) * gain
        self.antonyms = i[strengths["antonym"] > 0], j[strengths["antonym"] > 0]
        indirect = bits[related] & (BITS["indirect antonym"] | BITS["antonym"] | BITS["synonym"])
        is_indirect = indirect == BITS["indirect antonym"]
        self.indirect_antonyms = i[is_indirect], j[is_indirect]

        ends, other_ends = np.append(i, j), np.append(j, i)
        # Per kind, each word's strongest relation.
        self.relations = {name: np.zeros(len(words), np.float32) for name in RELATIONS}
        for name, strongest in self.relations.items():
            np.maximum.at(strongest, ends, np.tile(strengths[name], 2))
        is_phrasal = relations.bits[types[ends], types[other_ends]] & BITS["phrasal"] > 0
        links = self._compounds(relations, uncopied)
        for verb, other in zip(ends[is_phrasal], other_ends[is_phrasal], strict=True):
            links += [(verb, other), (self._particle_of(verb), other)]  # call off, cancel
        as_one = cells.at(*np.array(links, int).reshape(-1, 2).T)
        similarity[as_one] = similarity[as_one].clip(WRITTEN_AS_ONE)
        return similarity

    def _compounds(self, relations: Relations, uncopied: np.ndarray) -> list[tuple[int, int]]:
        """Links from the parts of a compound or an acronym to the word that they spell."""
        own, segments = self.words.order, self.words.segments
        other, starts = swapped(own), segments.bounds
        both_differ = lesser(segments.largest(uncopied)).repeat(2)
        return [
            (starts[side] + part, starts[side ^ 1] + whole)
            for side in np.flatnonzero(relations.has_compounds[own, other] & both_differ).tolist()
            for part, whole in relations.compounds[own[side], other[side]]
            if uncopied[starts[side ^ 1] + whole]
        ]

    def _particle_of(self, verb: int) -> int:
        words, particle = self.words, self.words.lexeme(verb).particle
        after = range(verb, words.sentence_of(verb)[-1] + 1)
        return next((word for word in after if words.lexeme(word).form == particle), verb)


def align(pairs: Sequence[ReadPair], lexicon: Lexicon) -> Iterator[Alignment]:
    """In batches. Each pair is put in alphabetical order, so (A, B) and (B, A) come out alike."""
    for readings, numbers in _blocks(pairs):
        block, texts = Block(readings, lexicon), [reading.sentence.text for reading in readings]
        ranks = {text: rank for rank, text in enumerate(sorted(texts))}
        first, second = np.array([ranks[text] for text in texts])[numbers.T]
        ordered = np.where((first > second)[:, None], numbers[:, ::-1], numbers)
        relations = Relations(block, ordered, lexicon)
        cells_so_far = block.segments.lengths[ordered].prod(axis=1).cumsum()
        batches = -(-cells_so_far[-1] // BATCH_CELLS)
        batch_of_pair = (cells_so_far - 1) * batches // cells_so_far[-1]
        for batch in np.split(ordered, np.flatnonzero(np.diff(batch_of_pair)) + 1):
            yield Alignment(Words(block, batch.ravel()), relations)


def _blocks(pairs: Sequence[ReadPair]) -> Iterator[tuple[list[Reading], np.ndarray]]:
    """Runs of pairs within BLOCK_TOKENS: the distinct sentences, and the pairs as their numbers."""
    readings: list[Reading] = []
    numbers: dict[int, int] = {}
    order: list[int] = []
    size = 0
    for pair in pairs:
        if size > BLOCK_TOKENS:
            yield readings, np.reshape(order, (-1, 2))
            readings, numbers, order, size = [], {}, [], 0
        for reading in pair:
            if (number := numbers.get(id(reading))) is None:
                number = numbers[id(reading)] = len(readings)
                readings.append(reading)
                size += len(reading.tokens)
            order.append(number)
    if order:
        yield readings, np.reshape(order, (-1, 2))
