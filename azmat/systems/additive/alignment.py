"""Step 2: give each word its nearest word in the other sentence, and a partner one to one.

Similarity is a cosine, raised where WordNet or spelling relates the two words.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import add

import numpy as np
from scipy.sparse import csr_array

from azmat.systems.additive.block import Block, Reading, ReadPair, Words
from azmat.systems.additive.lexicon import KEY_LETTERS, LINKS, PRIORS, Lexicon
from azmat.systems.additive.segments import pair_min, ranges, swapped

# Tokens in a block's distinct sentences. Its tables grow as the square of this.
BLOCK_TOKENS = 7000
# Cells a batch: enough to spread numpy's overhead, few enough to stay in the processor's cache.
BATCH_CELLS = 200_000
# Among like words, the one whose governor and neighbours also match wins, by up to this share.
CONTEXT = 0.1
WRITTEN_AS_ONE, LONGEST_ACRONYM = 0.9, 5
# The least similarity at which two partners are taken to stand for the same thing.
LINKED = 0.55
RELATIONS = PRIORS["relations"]
BITS = {name: 1 << bit for bit, name in enumerate((*LINKS, "affix", "same"))}
_LEAST_DICE = 0.3


class Alignment:
    """Each array has one entry per word. A word with no partner has -1, and similarity 0."""

    def __init__(self, words: Words, relations: "Relations") -> None:
        self.words, cells, bounds = words, words.cells, words.segments.bounds
        self.cosines = words.cosines(words.block.vectors)  # one per cell
        self.similarities = similarity = self._similarities(relations)  # one per cell
        before, after = words.indices - 1, words.indices + 1
        before[bounds[:-1]] = after[bounds[1:] - 1] = -1
        # For each two words: how similar their governors are, and their neighbours on each side.
        context = cells.via(similarity, words.governor)
        context += cells.via(similarity, before)
        context += cells.via(similarity, after)
        preference = similarity * (1 + CONTEXT / 3 * context)
        self.nearest = cells.best(preference)
        self.nearest_similarity = cells.largest(similarity).astype(float)
        self.differs = ~words.same(self.nearest)

        # Squared, so that one good link is not given up for two poor ones.
        importance = words.of(words.block.weight**0.25)
        costs = np.maximum(preference, 0) ** 2 * cells.along_rows(-importance)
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

    def _similarities(self, relations: "Relations") -> np.ndarray:
        """Cosines, raised for words that share a lemma, are related, or are spelled alike."""
        words, cells, types = self.words, self.words.cells, self.words.type
        in_table = cells.along_rows(types * len(relations.bits)) + types.take(cells.second)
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

    def _compounds(self, relations: "Relations", uncopied: np.ndarray) -> list[tuple[int, int]]:
        """Links from the parts of a compound or an acronym to the word that they spell."""
        own, segments = self.words.order, self.words.segments
        other, starts = swapped(own), segments.bounds
        both_differ = pair_min(segments.largest(uncopied)).repeat(2)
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
    order, size = [], 0
    for done, pair in enumerate(pairs, 1):
        for reading in pair:
            if id(reading) not in numbers:
                numbers[id(reading)] = len(readings)
                readings.append(reading)
                size += len(reading.tokens)
            order.append(numbers[id(reading)])
        if size > BLOCK_TOKENS or done == len(pairs):
            yield readings, np.reshape(order, (-1, 2))
            readings, numbers, order, size = [], {}, [], 0


class Relations:
    """Between the word types of a block's ``pairs``, found by a join on the keys of each."""

    def __init__(self, block: Block, pairs: np.ndarray, lexicon: Lexicon) -> None:
        # Types by types. The phrasal bit is set where the row is the phrasal verb.
        self.bits = np.zeros((len(block.types),) * 2, np.uint16)
        self._dice = np.zeros(self.bits.shape, np.float32)
        for keys in (block.form, block.lemma):
            of_type = np.empty(len(block.types), int)
            of_type[block.type] = keys
            self.bits[_join(of_type, of_type)] = BITS["same"]
        if len(types := _uncopied_types(block, pairs)):
            self._link(types, _hub_types(block, pairs)[types], block, lexicon)
        self.compounds = _compounds(block)
        self.has_compounds = np.zeros((len(block.readings),) * 2, bool)
        self.has_compounds[tuple(np.array(list(self.compounds), int).reshape(-1, 2).T)] = True

    def strengths(self, a: np.ndarray, b: np.ndarray) -> dict[str, np.ndarray]:
        """Of each of RELATIONS, between types ``a[k]`` and ``b[k]``."""
        bits = self.bits[a, b]
        found = {name: (bits & BITS[name] > 0).astype(np.float32) for name in RELATIONS}
        found["spelling"] *= self._dice[a, b] * (1 - found["antonym"])
        found["affix"] *= 1 - found["antonym"]
        return found

    def _link(self, types: np.ndarray, is_hub: np.ndarray, block: Block, lexicon: Lexicon) -> None:
        described = [lexicon.describe(block.types[at]) for at in types.tolist()]
        mentions, definitions, trigrams, offered, sought = zip(*described, strict=True)
        keys, kinds = np.divmod(np.concatenate(sought), len(LINKS))
        seeker = np.arange(len(types)).repeat(list(map(len, sought)))
        holder = np.arange(len(types)).repeat(list(map(len, offered)))
        # Two words meet only if one is in a hub. So a hub's words seek among all, and others there.
        offers, by_hub, of_hub = np.concatenate(offered), is_hub[seeker], is_hub[holder]
        held, seeks = _join(offers, keys[by_hub])
        held_by_hub, others_seek = _join(offers[of_hub], keys[~by_hub])
        searches = np.r_[np.flatnonzero(by_hub)[seeks], np.flatnonzero(~by_hub)[others_seek]]
        seeker, kinds = seeker[searches], kinds[searches]
        holder = np.r_[holder[held], holder[of_hub][held_by_hub]]
        for kind, name in enumerate(LINKS):
            i, j = seeker[kinds == kind], holder[kinds == kind]
            if name == "spelling":
                self._link_spellings(types, i, j, np.array(trigrams))
                continue
            if name == "definition":  # A key is only the beginning of a word.
                holds = np.array([len(word) <= KEY_LETTERS + 1 for word in mentions])[j] | (i == j)
                unsure = zip(i[~holds].tolist(), j[~holds].tolist(), strict=True)
                holds[~holds] = [mentions[word] in definitions[entry] for entry, word in unsure]
                i, j = i[holds], j[holds]
            self.bits[types[i], types[j]] |= BITS[name]
            if name != "phrasal":
                self.bits[types[j], types[i]] |= BITS[name]

    def _link_spellings(
        self, types: np.ndarray, i: np.ndarray, j: np.ndarray, trigrams: np.ndarray
    ) -> None:
        """``i`` and ``j`` come once for each trigram that they share."""
        codes, shared = np.unique(i * len(types) + j, return_counts=True)
        i, j = np.divmod(codes, len(types))
        dice = 2 * shared / (trigrams[i] + trigrams[j])
        is_affix = shared >= (np.minimum(trigrams[i], trigrams[j]) - 1).clip(2)
        for name, holds in (("affix", is_affix), ("spelling", dice > _LEAST_DICE)):
            cells = types[i[holds]], types[j[holds]]
            self.bits[cells] |= BITS[name]
            self._dice[cells] = dice[holds]


def _hub_types(block: Block, pairs: np.ndarray) -> np.ndarray:
    """Which types are in a hub: of a pair's sentences, the one that is in more pairs."""
    counts = np.bincount(pairs.ravel())[pairs]
    hubs = np.where(counts[:, 0] >= counts[:, 1], pairs[:, 0], pairs[:, 1])
    in_hubs = block.type[np.isin(block.segments.of_word, hubs)]
    return np.bincount(in_hubs, minlength=len(block.types)) > 0


def _uncopied_types(block: Block, pairs: np.ndarray) -> np.ndarray:
    """Only a content word whose lemma some other sentence lacks needs a look in WordNet."""
    sentence, count = block.segments.of_word, len(block.readings)
    lacks = np.ones((count, block.lemma.max() + 1), np.float32)
    lacks[sentence, block.lemma] = False
    meets = np.zeros((count, count), np.float32)
    meets[pairs, pairs[:, ::-1]] = True
    is_lacked = (csr_array(meets) @ lacks)[sentence, block.lemma] > 0
    return np.unique(block.type[is_lacked & (block.traits["content"] > 0)])


def _compounds(block: Block) -> dict[tuple[int, int], list[tuple[int, int]]]:
    """For two sentences, links from words of the first to the second's word that they spell."""
    sentence, starts = block.segments.of_word.tolist(), block.segments.bounds.tolist()
    links: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
    for parts, wholes in _joinings(block, sentence):
        own = sentence[parts[0]]
        for whole in wholes if own == sentence[parts[-1]] else ():
            other = sentence[whole]
            links[own, other] += [(part - starts[own], whole - starts[other]) for part in parts]
    return dict(links)


def _joinings(block: Block, sentence: list[int]) -> Iterator[tuple[list[int], list[int]]]:
    """Neighbours, or content words by their initials, and the words that they spell: UN."""
    forms, content = block.forms, np.flatnonzero(block.traits["content"]).tolist()
    holders = defaultdict(list)
    for word in content:
        holders[forms[word]].append(word)
    joined = enumerate(map(add, forms, forms[1:]))
    yield from (([word, word + 1], holders[both]) for word, both in joined if both in holders)
    initials = "".join([forms[word][0] for word in content])
    for form, wholes in holders.items():
        at, done = -1, -1
        while 2 <= len(form) <= LONGEST_ACRONYM and (at := initials.find(form, at + 1)) >= 0:
            parts = content[at : at + len(form)]
            if done < sentence[parts[0]]:  # Only a sentence's first run counts.
                done = sentence[parts[0]]
                yield parts, [word for word in wholes if block.lexemes[word].part == "n"]


def _join(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every i and j for which ``first[i] == second[j]``. The keys are small natural numbers."""
    counts = np.bincount(first, minlength=second.max(initial=0) + 1)
    j = np.flatnonzero(counts[second])
    sizes = counts[second[j]]
    starts = counts.cumsum()[second[j]] - sizes
    return first.argsort()[ranges(starts, sizes)], j.repeat(sizes)
