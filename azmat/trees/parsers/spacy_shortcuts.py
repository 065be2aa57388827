"""spaCy's English pipeline, with all that depends on one word alone done once per word type.

That is its embedding layer and its rules for lemmas and universal tags. The parses are spaCy's.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from spacy.attrs import IDS
from spacy.language import Language
from spacy.matcher import Matcher
from spacy.pipeline import AttributeRuler
from spacy.tokens import Doc

COMPONENTS = ["tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer"]
OUTPUTS = ["ORTH", "LEMMA", "POS", "TAG", "DEP"]
# What a rule may test, if a token's ORTH, TAG and DEP are to settle the result.
_TESTED = {"ORTH", "TEXT", "LOWER", "IS_SPACE", "TAG", "DEP"}
# What the embedding layer may read, if a token's ORTH, NORM and SPACY are to settle its vector.
_EMBEDDED = {"NORM", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"}

Annotation = tuple[str, ...]
WordType = tuple[int, ...]


def annotations(doc: Doc) -> list[Annotation]:
    """OUTPUTS for each token. One array, since Token objects cost several times as much."""
    text_of = doc.vocab.strings.__getitem__
    return [tuple(map(text_of, row)) for row in doc.to_array(OUTPUTS).tolist()]


def is_standard(nlp: Language) -> bool:
    """Whether the pipeline is built as spaCy's English ones are."""
    if nlp.pipe_names != COMPONENTS:
        return False
    embed = nlp.get_pipe_config("tok2vec")["model"].get("embed", {})
    ruler, lemmatizer = map(nlp.get_pipe, COMPONENTS[3:])
    patterns = [pattern for rule in ruler.patterns for pattern in rule["patterns"]]
    return (
        embed.get("@architectures") == "spacy.MultiHashEmbed.v2"
        and set(embed["attrs"]) <= _EMBEDDED
        and {key for pattern in patterns for token in pattern for key in token} <= _TESTED
        and getattr(lemmatizer, "mode", "") == "rule"
    )


class StandardPipeline:
    def __init__(self, nlp: Language) -> None:
        self._vocab = vocab = nlp.vocab
        pipes = map(nlp.get_pipe, COMPONENTS)
        self._tok2vec, self._tagger, self._parser, self._ruler, self._lemmatizer = pipes
        # Each new word would also be tested for being a number, an address and much else.
        read = {IDS[name] for name in ("LANG", *_TESTED, *_EMBEDDED) if name in IDS}
        vocab.lex_attr_getters = {k: v for k, v in vocab.lex_attr_getters.items() if k in read}
        # The lemmatizer searches these lists of up to 55,000 lemmas for every new word.
        index = self._lemmatizer.lookups.get_table("lemma_index", {})
        for part_of_speech in list(index):
            index[part_of_speech] = frozenset(index[part_of_speech])

        self._word_rules, self._phrase_words = AttributeRuler(vocab), Matcher(vocab)
        # A rule of several words is a list of tests. Each test is known by its key in the matcher.
        self._phrases_from: dict[int, list[list[int]]] = {}
        for rule in self._ruler.patterns:
            for pattern in rule["patterns"]:
                if len(pattern) == 1:
                    self._word_rules.add([pattern], rule["attrs"], rule["index"])
                else:
                    phrase = [self._add_test(test) for test in pattern]
                    self._phrases_from.setdefault(phrase[0], []).append(phrase)
        self._embeddings: dict[WordType, np.ndarray] = {}
        self._annotations: dict[WordType, Annotation] = {}
        self._tests_passed: dict[WordType, list[int]] = {}

    def __call__(self, docs: list[Doc]) -> list[list[Annotation]]:
        """What ``annotations`` would give after spaCy's own run. The docs get their heads."""
        embed, encode = self._tok2vec.model.layers
        tokens = _word_types(docs, ["ORTH", "NORM", "SPACY"])
        if new := _new(tokens, self._embeddings):
            [vectors] = embed.predict([self._doc_of(new, ["NORM", "SPACY"])])
            self._embeddings.update(zip(new, vectors, strict=True))
        embedded = [np.array([self._embeddings[token] for token in doc]) for doc in tokens]
        self._tok2vec.set_annotations(docs, encode.predict(embedded))
        for component in (self._tagger, self._parser):
            component.set_annotations(docs, component.predict(docs))

        tokens = _word_types(docs, ["ORTH", "TAG", "DEP"])
        if new := _new(tokens, self._annotations):
            types = self._doc_of(new, ["TAG", "DEP"])
            self._tests_passed.update({word_type: [] for word_type in new})
            for test, position, _ in self._phrase_words(types):
                self._tests_passed[new[position]].append(test)
            found = annotations(self._lemmatizer(self._word_rules(types)))
            self._annotations.update(zip(new, found, strict=True))
        return list(map(self._annotate, docs, tokens))

    def _annotate(self, doc: Doc, tokens: list[WordType]) -> list[Annotation]:
        passed = [self._tests_passed[token] for token in tokens]
        for start, tests in enumerate(passed):
            for phrase in (found for test in tests for found in self._phrases_from.get(test, ())):
                following = passed[start : start + len(phrase)]
                if len(following) == len(phrase) and all(map(list.__contains__, following, phrase)):
                    return annotations(self._lemmatizer(self._ruler(doc)))
        return [self._annotations[token] for token in tokens]

    def _add_test(self, test: dict[str, Any]) -> int:
        if repr(test) not in self._phrase_words:
            self._phrase_words.add(repr(test), [[test]])
        return self._vocab.strings[repr(test)]

    def _doc_of(self, types: list[WordType], attributes: list[str]) -> Doc:
        doc = Doc(self._vocab, [self._vocab.strings[word_type[0]] for word_type in types])
        return doc.from_array(attributes, np.array(types, dtype="uint64")[:, 1:].copy())


def _word_types(docs: list[Doc], attributes: list[str]) -> list[list[WordType]]:
    return [list(map(tuple, doc.to_array(attributes).tolist())) for doc in docs]


def _new(tokens: Iterable[list[WordType]], known: dict[WordType, Any]) -> list[WordType]:
    return list(dict.fromkeys(token for doc in tokens for token in doc if token not in known))
