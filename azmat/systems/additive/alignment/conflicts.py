"""What a bag of words misses: swapped roles, negation and opposites."""

import numpy as np

from azmat.english.roles import AGENT, PATIENT, clause_of, exchanged, may_be_passive
from azmat.systems.additive.alignment.aligner import Alignment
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
    words, partner = alignment.words, alignment.partner
    linked = (partner >= 0) & (alignment.partner_similarity >= SAME_THING)
    # In "the red car hit the blue car", only the modifiers show which car is which.
    modifies = np.isin(words.upos, _MODIFIERS) & (words.role == "")
    role = np.where(modifies, words.role[words.head], words.role)
    its_role = role[partner]
    changed = linked & (role != its_role) & (role != "") & (its_role != "") & ~_repeated(words)
    suspects = words.sides.total(changed)[::2] >= 2
    copies = words.sides.total(~(words.same(partner) & linked) * words.traits["content"])
    same_words = both(copies) == 0
    swapped = np.zeros(len(suspects), bool)
    for pair, (a, b) in enumerate(words.sides.pairs()):
        if not (suspects[pair] or same_words[pair]):
            continue
        first, second = (s.dependencies for s in words.sentences[2 * pair : 2 * pair + 2])
        if suspects[pair]:
            at = a.start + np.flatnonzero(changed[a])
            clauses = (
                [clause_of(parse, word) for word in words.position[members]]
                for parse, members in ((first, at), (second, partner[at]))
            )
            swapped[pair] = exchanged(list(zip(role[at], its_role[at], *clauses, strict=True)))
        # "Dog bites man" is often misparsed. Then word order is all there is to go by.
        if (
            same_words[pair]
            and not swapped[pair]
            and may_be_passive(first) == may_be_passive(second)
        ):
            parsed = all({AGENT, PATIENT} <= set(role[side]) for side in (a, b))
            swapped[pair] = not parsed and _turned_about_a_verb(alignment, a)
    leaves, enters = (words.sides.total(changed & (r == AGENT))[::2] > 0 for r in (role, its_role))
    return swapped, leaves & enters


def _repeated(words: Words) -> np.ndarray:
    keys = words.sides.of_word * len(words) + words.lemma
    _, lemma, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[lemma] > 1


def _turned_about_a_verb(alignment: Alignment, side: slice) -> bool:
    """Whether one noun moves from before a possible verb to after it, and another the other way."""
    words, partner = alignment.words, alignment.partner
    members = [i for i in range(side.start, side.stop) if partner[i] >= 0]
    nouns = [i for i in members if words.upos[i] in _NOMINAL or words.upos[partner[i]] in _NOMINAL]
    verbs = [i for i in members if "VERB" in (words.upos[i], words.upos[partner[i]])]
    if not verbs and all(words.upos[i] in _NOMINAL for i in members):
        verbs = members
    return any(
        any(i < verb and partner[i] > partner[verb] for i in nouns)
        and any(i > verb and partner[i] < partner[verb] for i in nouns)
        for verb in verbs
    )


def _negations(words: Words) -> np.ndarray:
    """Whether one sentence has more negators than the other."""
    negates = words.traits["negator"] * (words.upos != "INTJ")
    for at in np.flatnonzero(negates[:-1]):
        following = words.lexemes[at + 1]
        if words.sides.of_word[at] == words.sides.of_word[at + 1] and (
            following.form in _NOT_NEGATED
            or (following.is_number and words.lexemes[at].form == "no")
        ):
            negates[at] = 0
    counts = words.sides.total(negates)
    return counts[::2] != counts[1::2]
