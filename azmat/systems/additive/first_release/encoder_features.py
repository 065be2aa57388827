"""What version 1 takes from the encoder beyond the evidence that both versions have."""

from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.phrases import Phrases
from azmat.systems.additive.features import Features
from azmat.systems.additive.sides import dots, unit
from azmat.systems.additive.states import States, aligned, state_features


def first_state_features(alignment: Alignment, states: States) -> Features:
    words, sides = alignment.words, alignment.words.sides
    shared, off_topic = state_features(alignment, states), {}
    for name, layer in (("last", states.last), ("first", states.first)):
        topics = sides.weighted_sums(1 / sides.lengths[sides.of_word], layer)[sides.of_word]
        off_topic[f"match.encoder.{name}.off_topic"] = aligned(sides, unit(layer - 0.7 * topics))[0]
    sums = unit(sides.weighted_sums(words.weight, states.last))
    one_to_one = shared.words["match.encoder.last.one_to_one"].astype(float)
    measures = {
        "encoder's sentence vectors: weighted": 1 - dots(sums[::2], sums[1::2]),
        "encoder's word alignment": 1 - sides.f_score(one_to_one, words.weight),
        "encoder's phrase alignment": 1 - Phrases(words, states.weighted(words)).similarity(),
    }
    return shared | Features.of(sides, off_topic, measures)
