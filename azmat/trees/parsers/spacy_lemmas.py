"""spaCy's rules for lemmas and universal tags, run once per word type instead of per token.

They take a third of the English pipeline's time, and nearly all look at one token only.
"""

from typing import Any

import numpy as np
from spacy.language import Language
from spacy.matcher import Matcher
from spacy.pipeline import AttributeRuler
from spacy.tokens import Doc

COMPONENTS = ["attribute_ruler", "lemmatizer"]
INPUTS = ["ORTH", "TAG", "DEP"]
OUTPUTS = ["ORTH", "LEMMA", "POS", "TAG", "DEP"]
# What a one-token rule may test, if INPUTS are to settle its result.
_SETTLED = {"ORTH", "TEXT", "LOWER", "IS_SPACE", "TAG", "DEP"}

Annotation = tuple[str, ...]


def annotations(doc: Doc) -> list[Annotation]:
    """OUTPUTS for each token. One array, since Token objects cost several times as much."""
    text_of = doc.vocab.strings.__getitem__
    return [tuple(map(text_of, row)) for row in doc.to_array(OUTPUTS).tolist()]


def can_remember(nlp: Language) -> bool:
    """Whether the pipeline ends as spaCy's English ones do."""
    if nlp.pipe_names != ["tok2vec", "tagger", "parser", *COMPONENTS]:
        return False
    ruler, lemmatizer = map(nlp.get_pipe, COMPONENTS)
    patterns = [pattern for rule in ruler.patterns for pattern in rule["patterns"]]
    tested = {key for pattern in patterns for token in pattern for key in token}
    return getattr(lemmatizer, "mode", "") == "rule" and tested <= _SETTLED


class RememberedLemmas:
    def __init__(self, nlp: Language) -> None:
        self._vocab = nlp.vocab
        self._ruler, self._lemmatizer = map(nlp.get_pipe, COMPONENTS)
        self._word_rules = AttributeRuler(nlp.vocab)
        self._phrases = Matcher(nlp.vocab)
        self._known: dict[tuple[Any, ...], Annotation] = {}
        # The lemmatizer searches these lists of up to 55,000 lemmas for every new word.
        index = self._lemmatizer.lookups.get_table("lemma_index", {})
        for part_of_speech in list(index):
            index[part_of_speech] = frozenset(index[part_of_speech])
        for rule in self._ruler.patterns:
            if words := [pattern for pattern in rule["patterns"] if len(pattern) == 1]:
                self._word_rules.add(words, rule["attrs"], rule["index"])
            if phrases := [pattern for pattern in rule["patterns"] if len(pattern) > 1]:
                self._phrases.add("phrase", phrases)

    def annotate(self, docs: list[Doc]) -> list[list[Annotation]]:
        """What ``annotations`` would give, had the two components run on each parsed text."""
        keys = [list(map(tuple, doc.to_array(INPUTS).tolist())) for doc in docs]
        known = self._known
        if new := list(dict.fromkeys(key for doc in keys for key in doc if key not in known)):
            types = Doc(self._vocab, [self._vocab.strings[key[0]] for key in new])
            types.from_array(INPUTS[1:], np.array([key[1:] for key in new], dtype="uint64"))
            found = annotations(self._lemmatizer(self._word_rules(types)))
            known.update(zip(new, found, strict=True))
        return [
            annotations(self._lemmatizer(self._ruler(doc)))
            if self._phrases(doc)
            else [known[key] for key in tokens]
            for doc, tokens in zip(docs, keys, strict=True)
        ]
