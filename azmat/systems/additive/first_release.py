"""Feature version 1, kept so that the models trained on it score as they always did.

It reads text as given, has plainer roles, aligns phrases, and has curves for its conflicts.
"""

from collections.abc import Sequence

import numpy as np

from azmat.english.clauses import Slots, negations, roles
from azmat.english.tokens import Canonical, is_plain_word, number, plain, spelled_out
from azmat.systems.additive.alignment import Alignment
from azmat.systems.additive.block import AGENT, NO_ROLE, PATIENT, Reading, Words
from azmat.systems.additive.evidence import States, encoder_features, measure_pairs, word_evidence
from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.features import Features
from azmat.systems.additive.lexicon import Lexicon, Token
from azmat.systems.additive.scorer import Phrases
from azmat.systems.additive.segments import both, dots, unit
from azmat.trees.sentence import Sentence

# The least similarity at which two words are taken to stand for the same thing.
SAME_THING = 0.6
_NOMINAL = ("NOUN", "PROPN", "PRON")
_PASSIVE = frozenset(("auxpass", "aux:pass", "nsubjpass", "nsubj:pass"))
_NOT_NEGATED = frozenset(("only", "just", "doubt", "matter", "less", "more", "fewer"))


class FirstLexicon(Lexicon):
    def _canonical(self, token: Token) -> tuple[Canonical, str]:
        lower, lemma = spelled_out(*token[:3])
        lemma = self.wordnet.base_form(lemma) if token[2] == "PROPN" else lemma
        if value := number(lower):
            return Canonical(lower, value, value, "quantity"), lemma
        return Canonical(lower, plain(lower), plain(lemma), "word"), lemma


class FirstExtractor(Extractor):
    lexicon_type = FirstLexicon
    spell = staticmethod(str)

    def prepare(self, texts: Sequence[str]) -> list[Reading]:
        return self._encoded(list(map(_read, self.parse(texts))))

    def notes(self, a: Reading, b: Reading) -> list[str]:
        return []

    def features(self, alignment: Alignment) -> Features:
        words, segments, nearest = alignment.words, alignment.words.segments, alignment.nearest
        block, information = words.block, words.information
        # Two conflicts may cancel: "not happy" is "unhappy", and "sold to" is "bought from".
        opposite = both(segments.total(alignment.relations["antonym"])) > 0
        negated, (swapped, new_agent) = _negations(words), _role_changes(alignment)
        cancelled = opposite & (negated != (swapped | new_agent))
        at_stake = segments.f_score(alignment.nearest_similarity, information) ** 2
        measures = measure_pairs(alignment) | {
            "word alignment: same lemma": 1 - segments.f_score(words.same(nearest), information),
            "phrase alignment": 1 - Phrases(block, block.weighted_vectors).similarity(words.order),
            "negation": (negated & ~opposite) * at_stake,
            "antonyms": (opposite & ~cancelled) * at_stake,
            "role swap": (swapped & ~opposite) * at_stake,
        }
        side = segments.of_word
        place = (words.indices - segments.bounds[side] + 0.5) / segments.lengths[side]
        topic = block.sentence_vectors[segments.other(words.order)]
        evidence = word_evidence(alignment, cancelled[side // 2]) | {
            "match.context.distance": np.abs(place - place[nearest]),
            "match.topic": dots(words.of(block.vectors), topic),
        }
        features = Features.of(words, evidence, measures)
        if self.encoder is not None:
            features |= _encoder_features(alignment, self.states(block))
        return features


def _read(sentence: Sentence) -> Reading:
    parse, size = sentence.dependencies, len(sentence.words)
    tokens = list(zip(parse.words, parse.lemmas, parse.upos, [""] * size, strict=True))
    slots = Slots(*roles(parse), list(range(size)))
    words, denied = list(map(is_plain_word, parse.words)), negations(parse)  # only for explanations
    return Reading(sentence.text, sentence, tokens, words, slots, denied)


def _encoder_features(alignment: Alignment, states: States) -> Features:
    words, block = alignment.words, alignment.words.block
    shared, off_topic = encoder_features(alignment, states, with_contrast=False), {}
    for name, layer in (("last", states.last), ("first", states.first)):
        cosines = words.cosines(unit(layer.states - 0.7 * block.segments.own(layer.means)))
        off_topic[f"match.encoder.{name}.off_topic"] = words.cells.largest(cosines)
    sums = unit(block.segments.weighted_sums(block.weight, states.last.states))[words.order]
    one_to_one = shared.words["match.encoder.last.one_to_one"].astype(float)
    phrases = Phrases(block, states.weighted(block))
    measures = {
        "encoder's sentence vectors: weighted": 1 - dots(sums[::2], sums[1::2]),
        "encoder's word alignment": 1 - words.segments.f_score(one_to_one, words.weight),
        "encoder's phrase alignment": 1 - phrases.similarity(words.order),
    }
    return shared | Features.of(words, off_topic, measures)


def _role_changes(alignment: Alignment) -> tuple[np.ndarray, np.ndarray]:
    """Whether two words trade roles, and whether one takes over from another as the agent."""
    words, partner, total = alignment.words, alignment.partner, alignment.words.segments.total
    linked = (partner >= 0) & (alignment.partner_similarity >= SAME_THING)
    # In "the red car hit the blue car", only the modifiers show which car is which.
    modifies = words.is_a("ADJ", "NUM", "NOUN", "PROPN") & (words.role == NO_ROLE)
    role = np.where(modifies, words.role[words.head], words.role)
    has_roles = linked & (role != NO_ROLE) & (role[partner] != NO_ROLE)
    changed = has_roles & (role != role[partner]) & ~words.of(words.block.repeated)
    two_changed = total(changed)[::2] >= 2
    same_words = both(total(~(words.same(partner) & linked) * words.trait("content"))) == 0
    swapped = [
        (two_changed[pair] and _traded(alignment, role, a.start + np.flatnonzero(changed[a])))
        or (same_words[pair] and _misparsed(words, role, a, b) and _crossed(alignment, a))
        for pair, (a, b) in enumerate(words.segments.pairs())
    ]
    leaves, enters = (total(changed & (each == AGENT))[::2] > 0 for each in (role, role[partner]))
    return np.array(swapped), leaves & enters


def _traded(alignment: Alignment, role: np.ndarray, changed: np.ndarray) -> bool:
    """Whether two of the words whose roles changed took each other's, within one clause."""
    words, both = alignment.words, zip(changed, alignment.partner[changed], strict=True)
    changes = {(role[i], role[j], _clause(words, i), _clause(words, j)) for i, j in both}
    return any((new, old, here, there) in changes for old, new, here, there in changes)


def _clause(words: Words, word: int) -> int:
    """The nearest verb above a word, or else the root. "Wants to leave" is one clause."""
    parse, token = words.parse_of(word), words.position[word]
    while parse.heads[token] >= 0:
        token = parse.heads[token]
        if parse.upos[token] in ("VERB", "AUX") and parse.labels[token] != "xcomp":
            break
    return token


def _misparsed(words: Words, role: np.ndarray, a: slice, b: slice) -> bool:
    """Whether word order is all there is to go by, as it often is in "Dog bites man"."""
    parses = map(words.parse_of, (a.start, b.start))
    voices = {bool(_PASSIVE & set(p.labels)) or "by" in map(str.lower, p.words) for p in parses}
    return len(voices) == 1 and not all({AGENT, PATIENT} <= set(role[side]) for side in (a, b))


def _crossed(alignment: Alignment, side: slice) -> bool:
    """Whether one noun moves from before a possible verb to after it, and another the other way."""
    words, partner = alignment.words, alignment.partner
    members = [i for i in range(side.start, side.stop) if partner[i] >= 0]
    nouns = [i for i in members if words.upos(i) in _NOMINAL or words.upos(partner[i]) in _NOMINAL]
    verbs = [i for i in members if "VERB" in (words.upos(i), words.upos(partner[i]))]
    if not verbs and all(words.upos(i) in _NOMINAL for i in members):
        verbs = members
    return any(
        any(i < verb and partner[i] > partner[verb] for i in nouns)
        and any(i > verb and partner[i] < partner[verb] for i in nouns)
        for verb in verbs
    )


def _negations(words: Words) -> np.ndarray:
    """Whether one sentence has more negators than the other."""
    block, sentence = words.block, words.block.segments.of_word
    negates = block.traits["negator"] * ~block.is_a("INTJ")
    for word in np.flatnonzero(negates[:-1] * (sentence[:-1] == sentence[1:])):
        following = block.lexemes[word + 1]
        if following.form in _NOT_NEGATED or (following.is_number and block.forms[word] == "no"):
            negates[word] = 0
    counts = block.segments.total(negates)[words.order]
    return counts[::2] != counts[1::2]
