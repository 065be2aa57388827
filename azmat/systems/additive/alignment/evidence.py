"""For each word, the evidence that the other sentence matches it, and that it matters.

Columns named ``match.*`` and ``weight.*`` feed the two halves of the word model.
"""

import numpy as np

from azmat.english.roles import AGENT, PATIENT
from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.lexicon import Lexicon
from azmat.systems.additive.alignment.places import Places
from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.features import Columns
from azmat.systems.additive.sides import dots, unit

# Two words that agree only along the first principal axes share a topic, not a meaning.
BROAD_AXES = 32
_REVERSED = {
    "match.relation.antonym": 1.0,
    "weight.zipf": 4.0,
    "weight.part.VERB": 1.0,
    "weight.slot.replaced": 1.0,
}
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


def word_evidence(alignment: Alignment, sentences: np.ndarray, undone: np.ndarray) -> Columns:
    """``undone`` marks the opposites and negators that cancel."""
    traits = _traits(alignment.words, sentences)
    matches = _matches(alignment, traits)
    # A negated antonym is as good as a synonym.
    opposite = matches["relation.antonym"]
    matches["relation.synonym"] = np.maximum(matches["relation.synonym"], opposite * undone)
    matches["relation.antonym"] = opposite * ~undone
    traits["negator"] = traits["negator"] * ~undone
    halves = {"match": matches, "weight": traits}
    return {f"{half}.{name}": it for half, named in halves.items() for name, it in named.items()}


def change_evidence(alignment: Alignment, places: Places, lexicon: Lexicon) -> Columns:
    """A changed word counts for more if it is concrete, or if another word has taken its slot."""
    words, side = alignment.words, alignment.words.sides.of_word
    differs = ~words.same(alignment.nearest)
    is_new, slots = differs & (places.word_class > 0), places.slot * (side[-1] + 1)
    replaced = is_new & np.isin(slots + (side ^ 1), (slots + side)[is_new])
    along = {name: np.einsum("ij,j", words.vectors, it) for name, it in lexicon.axes.items()}
    return {
        "match.slot.same": places.slot == places.slot[alignment.nearest],
        "match.slot.replaced": replaced,
        "match.slot.similarity": replaced * alignment.nearest_similarity,
        "weight.slot.replaced": replaced,
        **{f"match.kind.{name}": differs * it for name, it in along.items()},
        **{f"weight.{name}": it for name, it in along.items()},
    }


def mark_reversals(columns: Columns, reversal: np.ndarray) -> None:
    """A function word that meets its opposite has no match, and weighs as a content word does."""
    words = np.flatnonzero(reversal)
    targets = {name: 0.0 for name in columns if name.startswith(("match.", "weight.part."))}
    for name, target in (targets | _REVERSED).items():
        columns[name][words] += reversal[words] * (target - columns[name][words])


def _matches(alignment: Alignment, traits: Columns) -> Columns:
    words, nearest, similarity = alignment.words, alignment.nearest, alignment.nearest_similarity
    sides, vectors, everyone = words.sides, words.vectors, np.arange(len(words))
    other = sides.of_word ^ 1
    differs = ~words.same(nearest)
    governors = words.governor, words.governor[nearest]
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
        "crowding": differs * (traits["crowding"] + traits["crowding"][nearest]),
        # A changed verb may count for less than a changed noun, and so on.
        **{f"kind.{name}": differs * traits[name] for name in _KINDS_OF_WORD},
        "kind.zipf": differs * (traits["zipf"] - 5) / 2,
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
