"""How two different words are related, by WordNet and by spelling."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from azmat.systems.additive.block import Block
from azmat.systems.additive.lexicon import KEY_LETTERS, LINKS, Lexicon
from azmat.systems.additive.segments import ranges

# For each relation, how much of the gap between the words' cosine and 1 it closes.
RELATIONS = {
    "definition": 0.0,  # One word is used to define the other.
    "synonym": 0.3,
    "derivation": 0.3,
    "hypernym": 0.15,
    "similar": 0.15,
    "sister": 0.0,
    "antonym": 0.0,
    "spelling": 0.5,
    "affix": 0.0,  # Nearly all of one word is inside the other.
}
BITS = {name: 1 << bit for bit, name in enumerate((*LINKS, "affix", "same"))}
_LEAST_DICE = 0.3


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
            self._link(types, block, lexicon)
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

    def _link(self, types: np.ndarray, block: Block, lexicon: Lexicon) -> None:
        described = [lexicon.describe(block.types[at]) for at in types.tolist()]
        mentions, definitions, trigrams, offered, sought = zip(*described, strict=True)
        keys, kinds = np.divmod(np.concatenate(sought), len(LINKS))
        offers, searches = _join(np.concatenate(offered), keys)
        seeker = np.arange(len(types)).repeat(list(map(len, sought)))[searches]
        holder = np.arange(len(types)).repeat(list(map(len, offered)))[offers]
        kinds = kinds[searches]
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
    holders, links = defaultdict(list), defaultdict(list)
    sentences = [block.lexemes[words] for words in block.segments.slices()]
    for sentence, lexemes in enumerate(sentences):
        for word, lexeme in enumerate(lexemes):
            if lexeme.is_content:
                holders[lexeme.form].append((sentence, word, lexeme.part == "n"))
    for sentence, lexemes in enumerate(sentences):
        content = [word for word, lexeme in enumerate(lexemes) if lexeme.is_content]
        for spelling, parts, is_acronym in _joinings([word.form for word in lexemes], content):
            for other, whole, is_noun in holders.get(spelling, ()):
                if is_noun or not is_acronym:
                    links[sentence, other] += [(part, whole) for part in parts]
    return dict(links)


def _joinings(forms: list[str], content: list[int]) -> Iterator[tuple[str, list[int], bool]]:
    """What two neighbours spell together, and what initials do: leftwing, UN."""
    for i in range(len(forms) - 1):
        yield forms[i] + forms[i + 1], [i, i + 1], False
    initials = "".join([forms[i][0] for i in content])
    for length in range(2, 6):
        for at in range(len(initials) - length + 1):
            if initials.find(whole := initials[at : at + length]) == at:
                yield whole, content[at : at + length], True


def _join(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every i and j for which ``first[i] == second[j]``. The keys are small natural numbers."""
    counts = np.bincount(first, minlength=second.max(initial=0) + 1)
    j = np.flatnonzero(counts[second])
    sizes = counts[second[j]]
    starts = counts.cumsum()[second[j]] - sizes
    return first.argsort()[ranges(starts, sizes)], j.repeat(sizes)
