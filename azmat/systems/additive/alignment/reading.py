"""All that is worked out for one sentence, before it meets another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from azmat.english.clauses import Slots, slots
from azmat.english.negation import MERE_NEGATORS, negations
from azmat.english.phrasal import particles
from azmat.english.tokens import is_word
from azmat.systems.additive.alignment.lexicon import Token
from azmat.trees.sentence import Sentence


@dataclass(frozen=True)
class Reading:
    """Each sequence has one entry per token of ``sentence``, the parse of the tidied text."""

    text: str  # as it was given
    sentence: Sentence
    tokens: Sequence[Token]
    is_word: Sequence[bool]
    slots: Slots
    negations: Mapping[int, int] = field(default_factory=dict)
    suspects: tuple[str, ...] = ()  # words that may be typos


def read(text: str, sentence: Sentence, suspects: tuple[str, ...] = ()) -> Reading:
    parse = sentence.dependencies
    lemmas, particle = list(parse.lemmas), [""] * len(parse.words)
    found, denied = slots(parse), negations(parse)
    for verb, word in particles(parse).items():
        particle[verb] = parse.words[word].lower()
    for negator, verb in denied.items():
        if lemmas[negator].lower() in MERE_NEGATORS:  # "He failed to go" is "he did not go".
            lemmas[negator] = "not"
            found.governors[:] = [verb if it == negator else it for it in found.governors]
            found.governors[negator], found.governors[verb] = verb, found.governors[negator]
    tokens = list(zip(parse.words, lemmas, parse.upos, particle, strict=True))
    return Reading(text, sentence, tokens, list(map(is_word, parse.words)), found, denied, suspects)
