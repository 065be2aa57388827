"""For each word, the evidence that the other sentence matches it, and that it matters.

Columns named ``match.*`` and ``weight.*`` feed the two halves of the word model.
"""

import numpy as np

from azmat.english.roles import AGENT, PATIENT
from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.conflicts import Conflicts
from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.features import Columns
from azmat.systems.additive.sides import dots, unit

# Two words that agree only along the first principal axes share a topic, not a meaning.
BROAD_AXES = 32
PARTS_OF_SPEECH = ("NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM", "PRON", "ADP", "DET", "AUX")
_KINDS_OF_WORD = (
    "part.NOUN",
    "part.PROPN",
    "part.VERB",
    "part.ADJ",
    "norm",
    "central",
    "role.root",
)


def sentence_vectors(words: Words) -> np.ndarray:
    """Frequency-weighted sums of word vectors, at unit length."""
    return unit(words.sides.weighted_sums(np.ones(len(words)), words.weighted_vectors))


def word_evidence(alignment: Alignment, sentences: np.ndarray, conflicts: Conflicts) -> Columns:
    traits = _traits(alignment.words, sentences)
    matches = _matches(alignment, sentences, traits)
    # A negated antonym is as good as a synonym.
    cancelled = conflicts.cancelled[alignment.words.sides.of_word // 2]
    opposite = matches["relation.antonym"]
    matches["relation.synonym"] = np.maximum(matches["relation.synonym"], opposite * cancelled)
    matches["relation.antonym"] = opposite * ~cancelled
    traits["negator"] = traits["negator"] * ~cancelled
    halves = {"match": matches, "weight": traits}
    return {f"{half}.{name}": it for half, named in halves.items() for name, it in named.items()}


def _matches(alignment: Alignment, sentences: np.ndarray, traits: Columns) -> Columns:
    words, nearest, similarity = alignment.words, alignment.nearest, alignment.nearest_similarity
    sides, vectors, everyone = words.sides, words.vectors, np.arange(len(words))
    other = sides.of_word ^ 1
    differs = ~words.same(nearest)
    governors = words.governor, words.governor[nearest]
    place = (everyone - sides.bounds[sides.of_word] + 0.5) / sides.lengths[sides.of_word]
    broad = vectors[:, :BROAD_AXES]
    return {
        "similarity": similarity,
        "one_to_one.similarity": alignment.partner_similarity,
        "one_to_one.unpaired": alignment.partner < 0,
        "one_to_one.mutual": nearest[nearest] == everyone,
        "same.form": words.form == words.form[nearest],
        "same.lemma": ~differs,
        **{f"relation.{name}": found for name, found in alignment.relations.items()},
        "number": differs * words.traits["number"],
        "name": differs * (words.upos == "PROPN") * similarity,
        "function_word": differs * (1 - words.weight) * similarity,
        "metric": differs * 3 * dots(broad, broad[nearest]),
        "context.governor": np.where(
            words.same(*governors), 1, dots(*(vectors[g] for g in governors))
        ),
        "context.distance": np.abs(place - place[nearest]),
        "crowding": differs * (traits["crowding"] + traits["crowding"][nearest]),
        # A changed verb may count for less than a changed noun, and so on.
        **{f"kind.{name}": differs * traits[name] for name in _KINDS_OF_WORD},
        "kind.zipf": differs * (traits["zipf"] - 5) / 2,
        "topic": dots(vectors, sentences[other]),
        "other_length": np.log(sides.lengths[other] / 10),
    }


def _traits(words: Words, sentences: np.ndarray) -> Columns:
    is_root = words.governor == np.arange(len(words))
    return {
        "zipf": np.log10(words.traits["frequency"]) + 9,
        **{f"part.{upos}": words.upos == upos for upos in PARTS_OF_SPEECH},
        "norm": np.minimum(words.traits["norm"], 2) - 1,
        "raw_norm": np.minimum(words.traits["raw_norm"], 2) - 1,
        "crowding": 3 * words.traits["crowding"] - 1,
        "unknown": 1 - words.traits["known"],
        "negator": words.traits["negator"],
        "role.root": is_root,
        "role.agent": words.role == AGENT,
        "role.patient": words.role == PATIENT,
        "role.any": words.role != "",
        "role.dependents": np.log1p(np.bincount(words.governor[~is_root], minlength=len(words))),
        "central": dots(words.vectors, sentences[words.sides.of_word]),
    }
