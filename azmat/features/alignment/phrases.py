"""Align the phrases of two GCG trees, each phrase being a weighted sum of its words."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from azmat.features.alignment.aligner import Words
from azmat.features.sides import unit


def membership(words: Words, side: slice, first_node: int = 0) -> np.ndarray:
    """Which of a sentence's words lie under each node of its tree, from ``first_node`` on."""
    spans = words.sentences[words.sides.of_word[side.start]].gcg.spans[first_node:]
    position = words.position[side]
    return ((spans[:, :1] <= position) & (position < spans[:, 1:])).astype(np.float32)


def phrase_similarity(words: Words, vectors: np.ndarray) -> np.ndarray:
    """Per pair, the mean cosine of phrases aligned one to one; a phrase left over counts as 0.

    Phrases weigh as their average word. A sentence of one word is its own only phrase.
    """
    result = []
    for pair in words.sides.pairs():
        phrases, weights = [], []
        for side in pair:
            n_words = len(words.sentences[words.sides.of_word[side.start]].words)
            inside = membership(words, side, n_words if n_words > 1 else 0)
            phrases.append(unit(inside @ vectors[side]))
            weights.append(inside @ words.information[side] / (inside.sum(1) + 0.1) + 1e-9)
        cosines = phrases[0] @ phrases[1].T
        i, j = linear_sum_assignment(cosines, maximize=True)
        linked = cosines[i, j] @ (weights[0][i] + weights[1][j])
        result.append(linked / (weights[0].sum() + weights[1].sum()))
    return np.array(result)
