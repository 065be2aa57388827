"""How two different words are related, by WordNet and by spelling."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from azmat.systems.additive.alignment.lexicon import KEY_LETTERS, LINKS, Lexicon
from azmat.systems.additive.alignment.stock import Stock
from azmat.systems.additive.sides import ranges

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
BITS = {name: 1 << at for at, name in enumerate((*LINKS, "affix", "same"))}
_LEAST_SPELLING = 0.3


class Relations:
    """Between the word types of a stock that are ``wanted``, found by the keys that they share."""

    def __init__(self, stock: Stock, wanted: np.ndarray, lexicon: Lexicon) -> None:
        self._stock = stock
        # Types by types. The phrasal bit is set where the row is the phrasal verb.
        self.bits = np.zeros((len(stock.types),) * 2, np.uint16)
        self._dice = np.zeros(self.bits.shape, np.float32)
        for keys in (stock.form, stock.lemma):
            of_type = np.empty(len(stock.types), int)
            of_type[stock.type] = keys
            self.bits[_sharing(of_type, of_type)] = BITS["same"]
        if len(wanted):
            self._link(wanted, lexicon)
        self.spelled = self._spelled_as_one()

    def strengths(self, a: np.ndarray, b: np.ndarray) -> dict[str, np.ndarray]:
        """Of each of RELATIONS, between types ``a[k]`` and ``b[k]``."""
        bits = self.bits[a, b]
        found = {name: (bits & BITS[name] > 0).astype(np.float32) for name in RELATIONS}
        found["spelling"] *= self._dice[a, b] * (1 - found["antonym"])
        found["affix"] *= 1 - found["antonym"]
        return found

    def _link(self, content: np.ndarray, lexicon: Lexicon) -> None:
        described = lexicon.describe([self._stock.types[at] for at in content.tolist()])
        mentions, definitions, sizes, offered, sought = zip(*described, strict=True)
        keys, kinds = np.divmod(np.concatenate(sought), len(LINKS))
        offer, seek = _sharing(np.concatenate(offered), keys)
        a, b = (
            np.arange(len(content)).repeat(list(map(len, arrays)))[at]
            for arrays, at in ((sought, seek), (offered, offer))
        )
        kinds = kinds[seek]
        for number, name in enumerate(LINKS):
            i, j = a[chosen := np.flatnonzero(kinds == number)], b[chosen]
            if name == "spelling":
                self._spell(content, i, j, np.array(sizes))
                continue
            if name == "definition":  # A key is only the beginning of a word.
                found = np.array([len(it) <= KEY_LETTERS + 1 for it in mentions])[j] | (i == j)
                couples = zip(i[~found].tolist(), j[~found].tolist(), strict=True)
                found[~found] = [mentions[y] in definitions[x] for x, y in couples]
                i, j = i[found], j[found]
            self.bits[content[i], content[j]] |= BITS[name]
            if name != "phrasal":
                self.bits[content[j], content[i]] |= BITS[name]

    def _spell(self, content: np.ndarray, i: np.ndarray, j: np.ndarray, sizes: np.ndarray) -> None:
        """``i`` and ``j`` come once for each trigram that they share."""
        couples, shared = np.unique(i * len(content) + j, return_counts=True)
        i, j = np.divmod(couples, len(content))
        dice = 2 * shared / (sizes[i] + sizes[j])
        is_affix = shared >= (np.minimum(sizes[i], sizes[j]) - 1).clip(2)
        for name, found in (("affix", is_affix), ("spelling", dice > _LEAST_SPELLING)):
            cells = content[i[found]], content[j[found]]
            self.bits[cells] |= BITS[name]
            self._dice[cells] = dice[found]

    def _spelled_as_one(self) -> dict[tuple[int, int], list[tuple[int, int]]]:
        """For two sentences, links (i, j) where words of the first make up the second's word j."""
        stock, holders = self._stock, defaultdict(list)
        found: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
        sentences = [stock.lexemes[words] for words in stock.sides.slices()]
        for sentence, lexemes in enumerate(sentences):
            for j, it in enumerate(lexemes):
                if it.is_content:
                    holders[it.form].append((sentence, j, it.part == "n"))
        for sentence, lexemes in enumerate(sentences):
            forms = [it.form for it in lexemes]
            content = [i for i, it in enumerate(lexemes) if it.is_content]
            for whole, parts, is_acronym in _joinings(forms, content):
                for other, j, is_noun in holders.get(whole, ()):
                    if is_noun or not is_acronym:
                        found[sentence, other] += [(i, j) for i in parts]
        return dict(found)


def _joinings(forms: list[str], content: list[int]) -> Iterator[tuple[str, list[int], bool]]:
    """What two neighbours spell together, and what initials do: leftwing, UN."""
    for i in range(len(forms) - 1):
        yield forms[i] + forms[i + 1], [i, i + 1], False
    initials = "".join([forms[i][0] for i in content])
    for length in range(2, 6):
        for at in range(len(initials) - length + 1):
            if initials.find(whole := initials[at : at + length]) == at:
                yield whole, content[at : at + length], True


def _sharing(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every i and j for which ``first[i] == second[j]``. The keys are small natural numbers."""
    counts = np.bincount(first, minlength=second.max(initial=0) + 1)
    j, order = np.flatnonzero(counts[second]), first.argsort()
    sizes = counts[second[j]]
    return order[ranges(counts.cumsum()[second[j]] - sizes, sizes)], j.repeat(sizes)
