"""Verbs with particles, such as "give up", which mean something as a whole."""

from azmat.trees.dependencies import Dependencies

_PARTICLES = frozenset(("up", "down", "in", "out", "on", "off", "away", "back", "over", "around"))


def particles(parse: Dependencies) -> dict[int, int]:
    """Each verb that has a particle, and that particle.

    Parsers often take a particle for an adverb, or for a preposition that has no object.
    """
    heads = parse.heads
    return {
        heads[word]: word
        for word, label in enumerate(parse.labels)
        if label in ("prt", "compound:prt")
        or (
            label in ("advmod", "prep")
            and heads[word] == word - 1 >= 0
            and parse.words[word].lower() in _PARTICLES
            and parse.upos[word - 1] == "VERB"
            and (label == "advmod" or word not in heads)
        )
    }
