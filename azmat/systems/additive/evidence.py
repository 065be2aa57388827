"""What steps 3 and 4 learn from: evidence about each word, and measures of each pair.

Columns named ``match.*`` and ``weight.*`` feed the two halves of the word model. Those with
"encoder" in their names are what the contextual system adds.
"""

import numpy as np

from azmat.systems.additive.alignment import Alignment
from azmat.systems.additive.block import AGENT, NO_ROLE, PATIENT, Block, Words
from azmat.systems.additive.features import DIFFERENT, Columns, Features
from azmat.systems.additive.lexicon import PRIORS
from azmat.systems.additive.moves import Places
from azmat.systems.additive.segments import both, dots, pair_max, pair_min, unit

# Two words that agree only along the first principal axes share a topic, not a meaning.
BROAD_AXES = 32
PARTS_OF_SPEECH = ("NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM", "PRON", "ADP", "DET", "AUX")
_KINDS = ("part.NOUN", "part.PROPN", "part.VERB", "part.ADJ", "norm", "central", "role.root")
# A cosine costs about this many times less in one large product than on its own.
BULK_SAVING = 30


def word_evidence(alignment: Alignment, cancelled: np.ndarray) -> Columns:
    """``cancelled`` marks the opposites and negators that undo each other."""
    words = alignment.words
    traits = {n: words.of(trait.astype(np.float32)) for n, trait in _traits(words.block).items()}
    columns = _matches(alignment, traits) | {f"weight.{name}": traits[name] for name in traits}
    # A negated antonym is as good as a synonym.
    synonym, antonym = alignment.relations["synonym"], alignment.relations["antonym"]
    return columns | {
        "match.relation.synonym": np.maximum(synonym, antonym * cancelled),
        "match.relation.antonym": antonym * ~cancelled,
        "weight.negator": traits["negator"] * ~cancelled,
    }


def change_evidence(alignment: Alignment, places: Places) -> Columns:
    """A changed word counts for more if it is concrete, or if another word has taken its slot."""
    words, differs = alignment.words, alignment.differs
    replaced = places.has_rival(differs & (places.word_class > 0))
    kinds = {name: words.trait(name) for name in ("concrete", "light_verb")}
    return {
        "match.slot.same": places.slot == places.slot[alignment.nearest],
        "match.slot.replaced": replaced,
        "match.slot.similarity": replaced * alignment.nearest_similarity,
        "weight.slot.replaced": replaced,
        **{f"match.kind.{name}": differs * kind for name, kind in kinds.items()},
        **{f"weight.{name}": kind for name, kind in kinds.items()},
    }


def mark_reversals(columns: Columns, reversal: np.ndarray) -> None:
    """A function word that meets its opposite has no match, and weighs as a content word does."""
    words = np.flatnonzero(reversal)
    strength = reversal[words]
    targets = {name: 0.0 for name in columns if name.startswith(("match.", "weight.part."))}
    for name, target in (targets | PRIORS["reversed"]).items():
        columns[name][words] += strength * (target - columns[name][words])


def _matches(alignment: Alignment, traits: Columns) -> Columns:
    words, nearest, similarity = alignment.words, alignment.nearest, alignment.nearest_similarity
    differs, governor = alignment.differs, words.governor
    # An equated word is its own nearest, and has no cell.
    governors = alignment.cosines.take(words.cells.at(governor, governor[nearest]), mode="clip")
    form, lemma = words.form[governor], words.lemma[governor]
    governors[(form == form[nearest]) | (lemma == lemma[nearest])] = 1
    broad = words.of(np.ascontiguousarray(words.block.vectors[:, :BROAD_AXES]))
    return {
        "match.similarity": similarity,
        "match.one_to_one.similarity": alignment.partner_similarity,
        "match.one_to_one.unpaired": alignment.partner < 0,
        "match.one_to_one.mutual": nearest[nearest] == words.indices,
        "match.same.form": words.form == words.form[nearest],
        "match.same.lemma": ~differs,
        **{f"match.relation.{name}": found for name, found in alignment.relations.items()},
        "match.number": differs * words.trait("number"),
        "match.name": differs * traits["part.PROPN"] * similarity,
        "match.function_word": differs * (1 - words.weight) * similarity,
        "match.metric": differs * 3 * dots(broad, broad.take(nearest, axis=0)),
        "match.context.governor": governors,
        "match.crowding": differs * (traits["crowding"] + traits["crowding"][nearest]),
        # A changed verb may count for less than a changed noun, and so on.
        **{f"match.kind.{name}": differs * traits[name] for name in _KINDS},
        "match.kind.zipf": differs * (traits["zipf"] - 5) / 2,
        "match.other_length": words.segments.other(np.log(words.segments.lengths / 10)),
    }


def _traits(block: Block) -> Columns:
    dependents = np.bincount(block.governor[~block.is_root], minlength=len(block))
    return {
        "zipf": np.log10(block.traits["frequency"]) + 9,
        **{f"part.{upos}": block.is_a(upos) for upos in PARTS_OF_SPEECH},
        "norm": np.minimum(block.traits["norm"], 2) - 1,
        "raw_norm": np.minimum(block.traits["raw_norm"], 2) - 1,
        "crowding": 3 * block.traits["crowding"] - 1,
        "unknown": 1 - block.traits["known"],
        "negator": block.traits["negator"],
        "role.root": block.is_root,
        "role.agent": block.role == AGENT,
        "role.patient": block.role == PATIENT,
        "role.any": block.role != NO_ROLE,
        "role.dependents": np.log1p(dependents),
        "central": block.centrality,
    }


def measure_pairs(alignment: Alignment) -> Columns:
    """Each is least for a sentence and itself. A name's part before the colon is a contribution."""
    words, nearest = alignment.words, alignment.nearest_similarity
    block, segments, missed = words.block, words.segments, 1 - nearest
    first, second = words.order[::2], words.order[1::2]
    numbers = segments.total(words.trait("number") * alignment.differs)
    names = segments.total(words.is_a("PROPN") * missed)
    content = block.segments.total(block.weight)[words.order]
    trigrams = np.bitwise_count(block.trigrams).sum(axis=1)
    shared = np.bitwise_count(block.trigrams[first] & block.trigrams[second]).sum(axis=1)
    one_to_one = segments.f_score(alignment.partner_similarity, words.information)

    def missed_share(members: np.ndarray) -> np.ndarray:
        weights = members * block.weight
        whole = both(block.segments.total(weights)[words.order])
        return np.add.reduceat(words.of(weights) * missed, segments.bounds[:-1:2]) / (whole + 0.3)

    return {
        DIFFERENT: block.wording[first] != block.wording[second],
        "word alignment: nearest": 1 - segments.f_score(nearest, words.information),
        "word alignment: one to one": 1 - one_to_one,
        "sentence vectors": 1 - dots(block.sentence_vectors[first], block.sentence_vectors[second]),
        "spelling": 1 - shared / np.sqrt(trigrams[first] * trigrams[second]),
        "numbers: unmatched": np.minimum(both(numbers), 4),
        "numbers: conflicting": pair_min(numbers) > 0,
        "names: unmatched": np.minimum(both(names), 6),
        "names: conflicting": np.minimum(pair_min(names), 2),
        "predicates: root": missed_share(block.is_root),
        "predicates: verbs": missed_share(block.is_a("VERB")),
        "arguments: agent": missed_share(block.role == AGENT),
        "arguments: patient": missed_share(block.role == PATIENT),
        "length: ratio": np.log((pair_max(content) + 0.5) / (pair_min(content) + 0.5)),
        "length: total": np.log1p(both(content)),
    }


class Layer:
    """One of the encoder's layers, with a row for each word of a block."""

    def __init__(self, block: Block, states: np.ndarray, sentences: np.ndarray) -> None:
        segments, self.states, self.directions = block.segments, states, unit(states)
        self.means = segments.weighted_sums(1 / segments.own(segments.lengths), states)
        self.centrality = dots(self.directions, segments.own(sentences))

    def cosine_with_other(self, words: Words, sentences: np.ndarray) -> np.ndarray:
        """Each word's cosine with the other sentence's row of ``sentences``."""
        other = words.segments.other(words.order)
        if len(self.directions) * len(sentences) < BULK_SAVING * len(words):
            return (self.directions @ sentences.T)[words.source, other]
        return dots(words.of(self.directions), sentences[other])


class States:
    """A block's states in the last layer and the input layer, and its sentences' vectors."""

    def __init__(self, block: Block) -> None:
        last, first, sentences = zip(*(reading.encoding for reading in block.readings), strict=True)
        self.sentences, segments = np.array(sentences), block.segments
        self.last = Layer(block, np.concatenate(last)[block.token], self.sentences)
        self.first = Layer(block, np.concatenate(first)[block.token], self.sentences)
        norms = np.sqrt(dots(self.last.states, self.last.states)).clip(1e-3)
        inverse_mean = segments.own(segments.lengths / segments.total(norms))
        self.relative_norm = 2 * np.log(norms * inverse_mean)

    def weighted(self, block: Block) -> np.ndarray:
        """The encoder already plays down function words, so their weights are lowered less."""
        return self.last.states * np.sqrt(block.information, dtype=np.float32)[:, None]


def encoder_features(alignment: Alignment, states: States, with_contrast: bool) -> Features:
    """Whether each word is matched, in the last layer and in the first."""
    words, sentences = alignment.words, states.sentences
    last, first = words.cosines(states.last.directions), words.cosines(states.first.directions)
    centrality = words.of(states.last.centrality)
    columns = {
        **_layer_evidence(alignment, states.last, last, "match.encoder.last"),
        **_layer_evidence(alignment, states.first, first, "match.encoder.first"),
        "match.encoder.central": centrality.copy(),  # A reversal changes it in place.
        "match.encoder.central_and_changed": centrality * alignment.differs,
        "weight.encoder.central": centrality,
    }
    distance = 1 - dots(sentences[words.order[::2]], sentences[words.order[1::2]])
    features = Features.of(words, columns, {"encoder's sentence vectors: mean": distance})
    return features | _contrast_features(alignment, states, last) if with_contrast else features


def _contrast_features(alignment: Alignment, states: States, cosines: np.ndarray) -> Features:
    """How much each word has to do with what sets the two sentences apart."""
    words, segments, differs = alignment.words, alignment.words.segments, alignment.differs
    last, first, norm = states.last, states.first, words.of(states.relative_norm)
    contrast = words.of(last.centrality) - last.cosine_with_other(words, states.sentences)
    central_there = first.cosine_with_other(words, states.sentences)
    # The encoder gives a word that plays another part another state.
    with_partner = cosines.take(words.cells.at(words.indices, alignment.partner), mode="clip")
    is_copy = alignment.linked * words.same(alignment.partner)
    columns = {
        "match.encoder.contrast": contrast.copy(),
        "weight.encoder.contrast": contrast,
        "match.encoder.norm": norm * differs,
        "weight.encoder.norm": norm,
        "match.encoder.first.central": 2 * central_there * differs,
        "weight.encoder.first.central": 2 * words.of(first.centrality),
        "scale.move.encoder": 3 * (with_partner - 0.8) * is_copy,
    }
    unmatched = unit(segments.weighted_sums(differs * words.weight, last.states, words.source))
    distance = pair_min(segments.largest(differs)) * (1 - dots(unmatched[::2], unmatched[1::2]))
    return Features.of(words, columns, {"encoder's unmatched words": distance})


def _layer_evidence(alignment: Alignment, layer: Layer, cosines: np.ndarray, name: str) -> Columns:
    words, cells = alignment.words, alignment.words.cells
    nearest, one_to_one = cells.largest(cosines), np.zeros(len(words), np.float32)
    i, j = cells.assign(-cosines)
    one_to_one[i] = one_to_one[j] = cosines[cells.at(i, j)]
    aligned = cosines.take(cells.at(words.indices, alignment.nearest), mode="clip")
    equated = np.flatnonzero(alignment.nearest == words.indices)
    aligned[equated] = layer.directions[words.source[equated]].any(axis=1)
    return {
        f"{name}.nearest": nearest,
        f"{name}.one_to_one": one_to_one,
        f"{name}.same_word": nearest * ~alignment.differs,
        f"{name}.aligned": aligned,
        f"{name}.topic": layer.cosine_with_other(words, unit(layer.means)),
    }
