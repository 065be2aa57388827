"""Each word's place in its sentence, in numbers that mean the same in the other sentence."""

import numpy as np

from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.stock import MODIFIER
from azmat.systems.additive.alignment.words import Words

NOUN, VERB = 1, 2
_CLASSES = {NOUN: ("NOUN", "PROPN", "PRON"), VERB: ("VERB",), 3: ("NUM",), 4: ("ADJ", "ADV")}
# Partners this similar, or any two verbs, count as one governor.
SAME_GOVERNOR = 0.3


class Places:
    """Each array has one entry per word. A word with no partner is its own."""

    def __init__(self, alignment: Alignment) -> None:
        self.words = words = alignment.words
        stock, everyone = words.stock, words.everyone
        self.partner = partner = np.where(alignment.partner < 0, everyone, alignment.partner)
        classes = np.select([stock.is_a(*it) for it in _CLASSES.values()], list(_CLASSES))
        self.word_class = kind = words.of(classes.astype(np.int8))
        its_kind = kind[partner]
        self.shared = alignment.linked & (kind > 0) & (its_kind > 0)

        self.role, self.is_argument = words.role, words.role > MODIFIER
        verbs = (kind == VERB) & (its_kind == VERB)
        earlier = np.minimum(everyone, partner)
        name = np.where((alignment.partner_similarity >= SAME_GOVERNOR) | verbs, earlier, everyone)
        # The roots of a pair share a governor that is no word.
        above_roots = len(words) + (words.sides.of_word >> 1)
        self.is_root = words.governor == everyone
        self.governor = np.where(self.is_root, above_roots, name[words.governor])
        self.slot = self.governor * (stock.role.max() + 1) + self.role
        self.moved = self.slot != self.slot[partner]

        self.token = words.lemma[np.where(alignment.linked, earlier, everyone)]
        self.left, self.right = _neighbours(words, self.token)
        passive = words.of(stock.passive[_verb_above(stock.head, classes == VERB)])
        self.revoiced = passive != passive[partner]


def _neighbours(words: Words, token: np.ndarray) -> np.ndarray:
    """The tokens before and after each word, grammatical words aside, or -1."""
    stock = words.stock
    kept = np.flatnonzero(words.of(~stock.is_a("DET", "AUX") & (stock.traits["negator"] == 0)))
    adjacent = np.diff(words.sides.of_word[kept]) == 0
    first, second = kept[:-1][adjacent], kept[1:][adjacent]
    left, right = found = np.full((2, len(words)), -1)
    left[second], right[first] = token[first], token[second]
    return found


def _verb_above(head: np.ndarray, is_verb: np.ndarray) -> np.ndarray:
    above = np.where(is_verb, np.arange(len(head)), head)
    for _ in range(3):  # Each round reaches twice as far.
        above = above[above]
    return above
