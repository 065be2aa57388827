import numpy as np


def fit(pairs, seed):
    """How much each relation's dependents are shared in pairs that are rated high."""
    shared = {}
    for a, b, rating in pairs:
        for _, _, phrase in a.links():
            if set(phrase.dependent_words) <= set(b.words):
                shared.setdefault(phrase.relation, []).append(rating / 5)
    return {relation: np.mean(ratings) for relation, ratings in shared.items()}


def compose(head, dependent, phrase, weights):
    return head + weights.get(phrase.relation, 0.5) * dependent
