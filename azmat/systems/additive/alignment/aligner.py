"""Align each word with its nearest word in the other sentence, and with a partner one to one."""

from functools import cached_property

import numpy as np

from azmat.systems.additive.alignment.relations import BITS, RELATIONS, Relations
from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.sides import lesser

# Among like words, the one whose governor and neighbours also match wins, by up to this share.
CONTEXT = 0.1
WRITTEN_AS_ONE = 0.9
# The least similarity at which two partners are taken to stand for the same thing.
LINKED = 0.55


class Alignment:
    """Each array has one entry per word. A word with no partner has -1, and similarity 0."""

    def __init__(self, words: Words, relations: Relations) -> None:
        self.words, cells, sides = words, words.cells, words.sides
        self.cosines = words.cosines(words.stock.vectors)  # one per cell
        similarity = self._similarities(relations)
        before, after = words.everyone - 1, words.everyone + 1
        before[sides.bounds[:-1]] = after[sides.bounds[1:] - 1] = -1
        context = cells.beside(similarity, words.governor)
        context += cells.beside(similarity, before)
        context += cells.beside(similarity, after)
        preference = similarity * (1 + CONTEXT / 3 * context)
        self.nearest = cells.best(preference)
        self.nearest_similarity = cells.largest(similarity).astype(float)

        # Squared, so that one good link is not given up for two poor ones.
        stake = words.of(words.stock.weight**0.25)
        costs = np.maximum(preference, 0) ** 2 * cells.down(-stake)
        costs *= stake.take(cells.second)
        i, j = cells.assign(costs)
        self.partner, self.partner_similarity = np.full(len(words), -1), np.zeros(len(words))
        self.partner[i], self.partner[j] = j, i
        self.partner_similarity[i] = self.partner_similarity[j] = similarity[cells.at(i, j)]
        self.linked = self.partner_similarity >= LINKED

    @cached_property
    def differs(self) -> np.ndarray:
        """The words that are not the same as their nearest."""
        return ~self.words.same(self.nearest)

    def equate(self, words: np.ndarray) -> None:
        """Count the words under a mask as all but matched, as "unhappy" is by "not happy"."""
        self.nearest[words], self.differs[words] = np.flatnonzero(words), False
        for similarity in (self.nearest_similarity, self.partner_similarity):
            similarity[words] = similarity[words].clip(WRITTEN_AS_ONE)

    def _similarities(self, relations: Relations) -> np.ndarray:
        """Cosines, raised for words that share a lemma, are related, or are spelled alike."""
        words, cells, similarity = self.words, self.words.cells, self.cosines.copy()
        types = words.of(words.stock.type)
        bits = cells.look_up(relations.bits, types)
        at = np.flatnonzero(bits != 0)
        same = at[bits[at] & BITS["same"] > 0]
        similarity[same] = 1
        # Relations count only between content words that have no copy in the other sentence.
        is_open = words.trait("content") > 0
        is_open[cells.first[same]] = is_open[cells.second[same]] = False
        at = at[is_open[cells.first[at]] & is_open[cells.second[at]]]
        i, j = cells.first[at], cells.second[at]
        found = relations.strengths(types[i], types[j])
        closed = np.max([RELATIONS[name] * it for name, it in found.items()], axis=0)
        similarity[at] += (1 - similarity[at]) * closed
        # Per kind, each word's strongest relation.
        self.relations = {name: np.zeros(len(words), np.float32) for name in RELATIONS}
        for name, strengths in found.items():
            np.maximum.at(self.relations[name], np.append(i, j), np.tile(strengths, 2))
        self.antonyms = i[found["antonym"] > 0], j[found["antonym"] > 0]

        verbs, others = np.append(i, j), np.append(j, i)
        is_phrasal = relations.bits[types[verbs], types[others]] & BITS["phrasal"] > 0
        links = self._spelled_as_one(relations, is_open)
        for verb, other in zip(verbs[is_phrasal], others[is_phrasal], strict=True):
            links += [(verb, other), (self._particle_of(verb), other)]  # call off, cancel
        at = cells.at(*np.array(links, int).reshape(-1, 2).T)
        similarity[at] = similarity[at].clip(WRITTEN_AS_ONE)
        return similarity

    def _spelled_as_one(self, relations: Relations, is_open: np.ndarray) -> list[tuple[int, int]]:
        order, sides = self.words.order, self.words.sides
        has_links = np.zeros((len(self.words.stock.readings),) * 2, bool)
        has_links[tuple(np.array(list(relations.spelled), int).reshape(-1, 2).T)] = True
        other = order.reshape(-1, 2)[:, ::-1].ravel()
        both_open = lesser(sides.largest(is_open)).repeat(2)
        return [
            (sides.bounds[side] + i, sides.bounds[side ^ 1] + j)
            for side in np.flatnonzero(has_links[order, other] & both_open).tolist()
            for i, j in relations.spelled[order[side], other[side]]
            if is_open[sides.bounds[side ^ 1] + j]
        ]

    def _particle_of(self, verb: int) -> int:
        words, particle = self.words, self.words.lexeme(verb).particle
        after = range(verb, words.sides.bounds[words.sides.of_word[verb] + 1])
        return next((at for at in after if words.lexeme(at).form == particle), verb)
