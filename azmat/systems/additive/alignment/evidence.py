"""For each word, the evidence that the other sentence matches it, and that it matters.

Columns named ``match.*`` and ``weight.*`` feed the two halves of the word model.
"""

import numpy as np

from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.places import Places
from azmat.systems.additive.alignment.stock import AGENT, NO_ROLE, PATIENT, Stock
from azmat.systems.additive.features import Columns
from azmat.systems.additive.sides import dots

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


def word_evidence(alignment: Alignment, undone: np.ndarray) -> Columns:
    """``undone`` marks the opposites and negators that cancel."""
    own = _traits(alignment.words.stock)
    traits = {name: alignment.words.of(it.astype(np.float32)) for name, it in own.items()}
    matches = _matches(alignment, traits)
    # A negated antonym is as good as a synonym.
    opposite = matches["relation.antonym"]
    matches["relation.synonym"] = np.maximum(matches["relation.synonym"], opposite * undone)
    matches["relation.antonym"] = opposite * ~undone
    traits["negator"] = traits["negator"] * ~undone
    halves = {"match": matches, "weight": traits}
    return {f"{half}.{name}": it for half, named in halves.items() for name, it in named.items()}


def change_evidence(alignment: Alignment, places: Places) -> Columns:
    """A changed word counts for more if it is concrete, or if another word has taken its slot."""
    words, differs = alignment.words, alignment.differs
    new = np.flatnonzero(differs & (places.word_class > 0))
    slots = 2 * places.slot[new] + (words.sides.of_word[new] & 1)
    is_filled, replaced = np.zeros(slots.max(initial=0) + 2, bool), np.zeros(len(words), bool)
    is_filled[slots] = True
    replaced[new] = is_filled[slots ^ 1]
    along = {name: words.of(words.stock.along[name]) for name in ("concrete", "light_verb")}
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
    strength = reversal[words]
    targets = {name: 0.0 for name in columns if name.startswith(("match.", "weight.part."))}
    for name, target in (targets | _REVERSED).items():
        columns[name][words] += strength * (target - columns[name][words])


def _matches(alignment: Alignment, traits: Columns) -> Columns:
    words, nearest, similarity = alignment.words, alignment.nearest, alignment.nearest_similarity
    sides, stock, differs = words.sides, words.stock, alignment.differs
    governors = words.governor, words.governor[nearest]
    # An equated word is its own nearest, and has no cell.
    above = alignment.cosines.take(words.cells.at(*governors), mode="clip")
    broad = np.ascontiguousarray(stock.vectors[:, :BROAD_AXES])
    return {
        "similarity": similarity,
        "one_to_one.similarity": alignment.partner_similarity,
        "one_to_one.unpaired": alignment.partner < 0,
        "one_to_one.mutual": nearest[nearest] == words.everyone,
        "same.form": words.form == words.form[nearest],
        "same.lemma": ~differs,
        **{f"relation.{name}": found for name, found in alignment.relations.items()},
        "number": differs * words.trait("number"),
        "name": differs * traits["part.PROPN"] * similarity,
        "function_word": differs * (1 - words.weight) * similarity,
        "metric": differs * 3 * dots(words.of(broad), broad.take(words.source[nearest], axis=0)),
        "context.governor": np.where(words.same(*governors), 1, above),
        "crowding": differs * (traits["crowding"] + traits["crowding"][nearest]),
        # A changed verb may count for less than a changed noun, and so on.
        **{f"kind.{name}": differs * traits[name] for name in _KINDS_OF_WORD},
        "kind.zipf": differs * (traits["zipf"] - 5) / 2,
        "other_length": np.log(sides.lengths / 10)[sides.of_word ^ 1],
    }


def _traits(stock: Stock) -> Columns:
    is_root = stock.governor == np.arange(len(stock))
    return {
        "zipf": np.log10(stock.traits["frequency"]) + 9,
        **{f"part.{upos}": stock.is_a(upos) for upos in PARTS_OF_SPEECH},
        "norm": np.minimum(stock.traits["norm"], 2) - 1,
        "raw_norm": np.minimum(stock.traits["raw_norm"], 2) - 1,
        "crowding": 3 * stock.traits["crowding"] - 1,
        "unknown": 1 - stock.traits["known"],
        "negator": stock.traits["negator"],
        "role.root": is_root,
        "role.agent": stock.role == AGENT,
        "role.patient": stock.role == PATIENT,
        "role.any": stock.role != NO_ROLE,
        "role.dependents": np.log1p(np.bincount(stock.governor[~is_root], minlength=len(stock))),
        "central": stock.central,
    }
