"""How two sentences differ as wholes. Each measure is 0, or least, for a sentence and itself."""

import numpy as np

from azmat.english.roles import AGENT, PATIENT
from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.features import Columns
from azmat.systems.additive.sides import both, dots, greater, lesser

# The column that is 0 where two sentences have the same words, case and punctuation aside.
DIFFERENT = "not identical"


def measure_pairs(alignment: Alignment, sentences: np.ndarray) -> Columns:
    """A name's part before the colon is the contribution to which it adds."""
    words = alignment.words
    sides, information = words.sides, words.information
    same, missed = words.same(alignment.nearest), 1 - alignment.nearest_similarity
    overlap = sides.f_score(alignment.nearest_similarity, information)
    forms = words.form.tolist()
    numbers = sides.total(words.traits["number"] * ~same)
    names = sides.total((words.upos == "PROPN") * missed)
    content = sides.total(words.weight)

    def missed_share(members: np.ndarray) -> np.ndarray:
        weights = members * words.weight
        return both(sides.total(weights * missed)) / (both(sides.total(weights)) + 0.3)

    return {
        DIFFERENT: np.array([forms[a] != forms[b] for a, b in sides.pairs()]),
        "word alignment: nearest": 1 - overlap,
        "word alignment: one to one": 1 - sides.f_score(alignment.partner_similarity, information),
        "sentence vectors": 1 - dots(sentences[::2], sentences[1::2]),
        "spelling": 1 - _trigram_cosines(words),
        "numbers: unmatched": np.minimum(both(numbers), 4),
        "numbers: conflicting": lesser(numbers) > 0,
        "names: unmatched": np.minimum(both(names), 6),
        "names: conflicting": np.minimum(lesser(names), 2),
        "predicates: root": missed_share(words.governor == np.arange(len(words))),
        "predicates: verbs": missed_share(words.upos == "VERB"),
        "arguments: agent": missed_share(words.role == AGENT),
        "arguments: patient": missed_share(words.role == PATIENT),
        "length: ratio": np.log((greater(content) + 0.5) / (lesser(content) + 0.5)),
        "length: total": np.log1p(both(content)),
    }


def _trigram_cosines(words: Words) -> np.ndarray:
    cosines = []
    for pair in words.sides.pairs():
        a, b = (_trigrams(" ".join([it.form for it in words.lexemes[side]])) for side in pair)
        cosines.append(len(a & b) / (len(a) * len(b)) ** 0.5)
    return np.array(cosines)


def _trigrams(text: str) -> set[tuple[str, str, str]]:
    return set(zip(f" {text}", text, f"{text[1:]} ", strict=False))
