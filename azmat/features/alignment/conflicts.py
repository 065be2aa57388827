"""What a bag of words misses: swapped roles, negation and opposites. Each is 0 or 1 per pair."""

import numpy as np

from azmat.features.alignment.aligner import Alignment
from azmat.features.alignment.roles import AGENT, PATIENT, clause_of, exchanged, is_passive
from azmat.features.sides import both

# The least similarity at which two words are taken to stand for the same thing.
SAME_THING = 0.6
_NOMINAL = ("NOUN", "PROPN", "PRON")
_NOT_NEGATED = frozenset(("only", "just", "doubt", "matter", "less", "more", "fewer"))


def role_swaps(alignment: Alignment) -> np.ndarray:
    words, partner = alignment.words, alignment.partner
    linked = (partner >= 0) & (alignment.partner_similarity >= SAME_THING)
    role, its_role = words.role, words.role[partner]
    changed = linked & (role != its_role) & (role != "") & (its_role != "")
    suspects = words.sides.total(changed)[::2] >= 2
    copies = words.sides.total(~(words.same(partner) & linked) * words.traits["content"])
    same_words = both(copies) == 0
    swapped = np.zeros(len(suspects))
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
        if same_words[pair] and not swapped[pair] and is_passive(first) == is_passive(second):
            parsed = all({AGENT, PATIENT} <= set(role[side]) for side in (a, b))
            swapped[pair] = not parsed and _turned_about_a_verb(alignment, a)
    return swapped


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


def polarity(alignment: Alignment) -> tuple[np.ndarray, np.ndarray]:
    """Whether one sentence has more negators, and whether they hold antonyms.

    Together the two cancel out: "not happy" agrees with "unhappy".
    """
    words = alignment.words
    negates = words.traits["negator"] * (words.upos != "INTJ")
    for at in np.flatnonzero(negates[:-1]):
        following = words.lexemes[at + 1]
        if words.sides.of_word[at] == words.sides.of_word[at + 1] and (
            following.form in _NOT_NEGATED
            or (following.is_number and words.lexemes[at].form == "no")
        ):
            negates[at] = 0
    counts = words.sides.total(negates)
    negation = counts[::2] != counts[1::2]
    antonyms = both(words.sides.total(alignment.relations["antonym"])) > 0
    return negation & ~antonyms, antonyms & ~negation
