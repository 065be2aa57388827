"""How two sentences differ as wholes. Each measure is 0, or least, for a sentence and itself."""

import numpy as np

from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.stock import AGENT, PATIENT
from azmat.systems.additive.features import Columns
from azmat.systems.additive.sides import both, dots, greater, lesser

# The column that is 0 where two sentences have the same words, case and punctuation aside.
DIFFERENT = "not identical"


def measure_pairs(alignment: Alignment) -> Columns:
    """A name's part before the colon is the contribution to which it adds."""
    words = alignment.words
    sides, information = words.sides, words.information
    stock, missed = words.stock, 1 - alignment.nearest_similarity
    first, second = words.order[::2], words.order[1::2]
    overlap = sides.f_score(alignment.nearest_similarity, information)
    numbers = sides.total(words.trait("number") * alignment.differs)
    names = sides.total(words.is_a("PROPN") * missed)
    content = stock.sides.total(stock.weight)[words.order]
    sizes = np.bitwise_count(stock.trigrams).sum(axis=1)
    trigrams = np.bitwise_count(stock.trigrams[first] & stock.trigrams[second]).sum(axis=1)

    def missed_share(members: np.ndarray) -> np.ndarray:
        weights = members * stock.weight
        whole = both(stock.sides.total(weights)[words.order])
        return np.add.reduceat(words.of(weights) * missed, sides.bounds[:-1:2]) / (whole + 0.3)

    return {
        DIFFERENT: stock.wording[first] != stock.wording[second],
        "word alignment: nearest": 1 - overlap,
        "word alignment: one to one": 1 - sides.f_score(alignment.partner_similarity, information),
        "sentence vectors": 1 - dots(stock.sentence_vectors[first], stock.sentence_vectors[second]),
        "spelling": 1 - trigrams / np.sqrt(sizes[first] * sizes[second]),
        "numbers: unmatched": np.minimum(both(numbers), 4),
        "numbers: conflicting": lesser(numbers) > 0,
        "names: unmatched": np.minimum(both(names), 6),
        "names: conflicting": np.minimum(lesser(names), 2),
        "predicates: root": missed_share(stock.governor == np.arange(len(stock))),
        "predicates: verbs": missed_share(stock.is_a("VERB")),
        "arguments: agent": missed_share(stock.role == AGENT),
        "arguments: patient": missed_share(stock.role == PATIENT),
        "length: ratio": np.log((greater(content) + 0.5) / (lesser(content) + 0.5)),
        "length: total": np.log1p(both(content)),
    }
