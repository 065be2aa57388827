"""Each word's place in its sentence, in numbers that mean the same in the other sentence."""

import numpy as np

from azmat.english import clauses, roles
from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.words import Words, numbered

NOUN, VERB = 1, 2
_CLASSES = {"NOUN": NOUN, "PROPN": NOUN, "PRON": NOUN, "VERB": VERB, "NUM": 3, "ADJ": 4, "ADV": 4}
_FIRST_ROLES = ("", clauses.MODIFIER, roles.AGENT)
MODIFIER, AGENT = 1, 2
# Partners this similar, or any two verbs, count as one governor.
SAME_GOVERNOR = 0.3


class Places:
    """Each array has one entry per word. A word with no partner is its own."""

    def __init__(self, alignment: Alignment) -> None:
        self.words = words = alignment.words
        everyone = np.arange(len(words))
        self.partner = partner = np.where(alignment.partner < 0, everyone, alignment.partner)
        self.word_class = kind = np.array([_CLASSES.get(it[2], 0) for it in words.tokens])
        self.shared = alignment.linked & (kind > 0) & (kind[partner] > 0)

        self.role = numbered([*_FIRST_ROLES, *words.role])[len(_FIRST_ROLES) :]
        self.is_argument = self.role > MODIFIER
        verbs = (kind == VERB) & (kind[partner] == VERB)
        earlier = np.minimum(everyone, partner)
        name = np.where((alignment.partner_similarity >= SAME_GOVERNOR) | verbs, earlier, everyone)
        self.governor = np.where(words.governor == everyone, -1, name[words.governor])
        self.slot = (self.governor + 1) * (self.role.max() + 1) + self.role
        self.moved = self.slot != self.slot[partner]

        self.token = words.lemma[np.where(alignment.linked, earlier, everyone)]
        self.left, self.right = _neighbours(words, self.token)
        passive = words.passive[_verb_above(words, kind == VERB)]
        self.revoiced = passive != passive[partner]


def _neighbours(words: Words, token: np.ndarray) -> np.ndarray:
    """The tokens before and after each word, grammatical words aside, or -1."""
    kept = np.flatnonzero(~np.isin(words.upos, ("DET", "AUX")) & (words.traits["negator"] == 0))
    adjacent = words.sides.of_word[kept[1:]] == words.sides.of_word[kept[:-1]]
    first, second = kept[:-1][adjacent], kept[1:][adjacent]
    left, right = found = np.full((2, len(words)), -1)
    left[second], right[first] = token[first], token[second]
    return found


def _verb_above(words: Words, is_verb: np.ndarray) -> np.ndarray:
    above = np.where(is_verb, np.arange(len(words)), words.head)
    for _ in range(3):  # Each round reaches twice as far.
        above = above[above]
    return above
