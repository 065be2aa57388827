"""What a bag of words misses: swapped roles, negation and opposites."""

import numpy as np

from azmat.english.roles import clause_of, exchanged, may_be_passive
from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.stock import AGENT, NO_ROLE, PATIENT
from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.sides import both

# The least similarity at which two words are taken to stand for the same thing.
SAME_THING = 0.6
_NOMINAL = ("NOUN", "PROPN", "PRON")
_MODIFIERS = ("ADJ", "NUM", "NOUN", "PROPN")
_NOT_NEGATED = frozenset(("only", "just", "doubt", "matter", "less", "more", "fewer"))


class Conflicts:
    """Two conflicts may cancel: "not happy" is "unhappy", and "A sells to B" is "B buys from A"."""

    def __init__(self, alignment: Alignment) -> None:
        opposite = both(alignment.words.sides.total(alignment.relations["antonym"])) > 0
        negated, (swapped, new_agent) = _negations(alignment.words), _role_changes(alignment)
        self.negation, self.role_swap = negated & ~opposite, swapped & ~opposite
        self.cancelled = opposite & (negated != (swapped | new_agent))
        self.antonyms = opposite & ~self.cancelled


def _role_changes(alignment: Alignment) -> tuple[np.ndarray, np.ndarray]:
    """Whether two words trade roles, and whether one takes over from another as the agent."""
    words, partner, total = alignment.words, alignment.partner, alignment.words.sides.total
    linked = (partner >= 0) & (alignment.partner_similarity >= SAME_THING)
    # In "the red car hit the blue car", only the modifiers show which car is which.
    modifies = words.is_a(*_MODIFIERS) & (words.role == NO_ROLE)
    role = np.where(modifies, words.role[words.head], words.role)
    its_role = role[partner]
    changed = (
        linked
        & (role != its_role)
        & (role != NO_ROLE)
        & (its_role != NO_ROLE)
        & ~words.of(words.stock.repeated)
    )
    two_changed = total(changed)[::2] >= 2
    same_words = both(total(~(words.same(partner) & linked) * words.trait("content"))) == 0
    swapped = [
        (two_changed[pair] and _traded(alignment, role, a.start + np.flatnonzero(changed[a])))
        or (same_words[pair] and _misparsed(words, role, a, b) and _turned(alignment, a))
        for pair, (a, b) in enumerate(words.sides.pairs())
    ]
    leaves, enters = (total(changed & (it == AGENT))[::2] > 0 for it in (role, its_role))
    return np.array(swapped), leaves & enters


def _traded(alignment: Alignment, role: np.ndarray, changed: np.ndarray) -> bool:
    """Whether two of the words whose roles changed took each other's, within one clause."""
    words, partners = alignment.words, alignment.partner[changed]
    here, there = (
        [clause_of(words.parse_of(word), words.position[word]) for word in members]
        for members in (changed, partners)
    )
    return exchanged(list(zip(role[changed], role[partners], here, there, strict=True)))


def _misparsed(words: Words, role: np.ndarray, a: slice, b: slice) -> bool:
    """Whether word order is all there is to go by, as it often is in "Dog bites man"."""
    same_voice = may_be_passive(words.parse_of(a.start)) == may_be_passive(words.parse_of(b.start))
    return same_voice and not all({AGENT, PATIENT} <= set(role[side]) for side in (a, b))


def _turned(alignment: Alignment, side: slice) -> bool:
    """Whether one noun moves from before a possible verb to after it, and another the other way."""
    words, partner = alignment.words, alignment.partner
    members = [i for i in range(side.start, side.stop) if partner[i] >= 0]
    nouns = [i for i in members if words.upos(i) in _NOMINAL or words.upos(partner[i]) in _NOMINAL]
    verbs = [i for i in members if "VERB" in (words.upos(i), words.upos(partner[i]))]
    if not verbs and all(words.upos(i) in _NOMINAL for i in members):
        verbs = members
    return any(
        any(i < verb and partner[i] > partner[verb] for i in nouns)
        and any(i > verb and partner[i] < partner[verb] for i in nouns)
        for verb in verbs
    )


def _negations(words: Words) -> np.ndarray:
    """Whether one sentence has more negators than the other."""
    stock = words.stock
    negates = stock.traits["negator"] * ~stock.is_a("INTJ")
    for at in np.flatnonzero(negates[:-1]):
        following = stock.lexemes[at + 1]
        if stock.sides.of_word[at] == stock.sides.of_word[at + 1] and (
            following.form in _NOT_NEGATED
            or (following.is_number and stock.lexemes[at].form == "no")
        ):
            negates[at] = 0
    counts = stock.sides.total(negates)[words.order]
    return counts[::2] != counts[1::2]
