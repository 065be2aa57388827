"""Words that trade places around the same words: "dogs chase cats", "cats chase dogs".

This goes by word order, since such short sentences are often parsed as one noun phrase.
"""

from collections.abc import Iterator

import numpy as np

from azmat.tasks.explain.chunks.tokens import TokenPairs, Tokens, among

_EITHER_WAY = frozenset(("and", "or", "nor", "but", "be", "vs", "versus"))
_NONE = -9  # next to no place


def exchanged(tokens: Tokens, pairs: TokenPairs) -> Iterator[list[int]]:
    """Each two such words, in either sentence."""
    grid, kept = pairs.grid, ~among(tokens.forms, ("a", "the"))
    word, place = np.flatnonzero(kept), kept.cumsum() - 1
    cells = np.flatnonzero(pairs.same & kept[grid.column])
    copy = np.full(len(tokens), _NONE)
    copy[grid.row[cells]] = place[grid.column[cells]]
    copy = copy[word]
    # Runs of words that the other sentence has in the same order.
    starts = np.flatnonzero(np.diff(copy, prepend=_NONE) != 1)
    first, last = starts[1:-1], starts[2:] - 1
    crossed = (copy[first - 1] == copy[last] + 1) & (copy[last + 1] == copy[first] - 1)
    for before, after in zip(first[crossed] - 1, last[crossed] + 1, strict=True):
        ours, theirs = word[[before, after]], word[copy[[before, after]]]
        between = {tokens.lexemes[at].lemma for at in word[before + 1 : after]}
        is_free = between <= _EITHER_WAY or not between.isdisjoint(("and", "or"))
        if not is_free and all(_in_two_places(tokens, *it) for it in (ours, theirs)):
            yield ours.tolist()


def _in_two_places(tokens: Tokens, x: int, y: int) -> bool:
    return tokens.sentence[x] == tokens.sentence[y] and tokens.peer[x] != tokens.peer[y]
