"""What version 1 takes from the encoder beyond the evidence that both versions have."""

from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.phrases import Phrases
from azmat.systems.additive.features import Features
from azmat.systems.additive.sides import dots, unit
from azmat.systems.additive.states import States, state_features


def first_state_features(alignment: Alignment, states: States) -> Features:
    words, stock = alignment.words, alignment.words.stock
    shared, off_topic = state_features(alignment, states, with_contrast=False), {}
    for name, layer in (("last", states.last), ("first", states.first)):
        directions = unit(layer.states - 0.7 * layer.means[stock.sides.of_word])
        cosines = words.cosines(directions)
        off_topic[f"match.encoder.{name}.off_topic"] = words.cells.largest(cosines)
    sums = unit(stock.sides.weighted_sums(stock.weight, states.last.states))[words.order]
    one_to_one = shared.words["match.encoder.last.one_to_one"].astype(float)
    phrases = Phrases(stock, states.weighted(stock))
    measures = {
        "encoder's sentence vectors: weighted": 1 - dots(sums[::2], sums[1::2]),
        "encoder's word alignment": 1 - words.sides.f_score(one_to_one, words.weight),
        "encoder's phrase alignment": 1 - phrases.similarity(words.order),
    }
    return shared | Features.of(words.sides, off_topic, measures)
