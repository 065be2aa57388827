"""spaCy's dependency parser. Both trees are derived from its output."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
from spacy.tokens import Doc

from azmat.errors import AzmatError
from azmat.trees.batches import batches
from azmat.trees.dependencies import Dependencies, Scheme, join_roots
from azmat.trees.sentence import Sentence

UNUSED = ("ner", "senter")
BATCH_WORDS = 2000


class SpacyParser:
    def __init__(self, folder: Path) -> None:
        try:
            self._nlp = spacy.load(folder, exclude=UNUSED)
        except (OSError, ValueError, KeyError) as error:
            raise AzmatError(f"{folder}: spaCy cannot load this model ({error})") from None
        if not {"tagger", "parser"} <= set(self._nlp.pipe_names):
            raise AzmatError(f"{folder}: this spaCy model needs both a tagger and a parser")
        labels = self._nlp.get_pipe("parser").labels
        self._scheme: Scheme = "clearnlp" if "pobj" in labels else "ud"

    def parse(self, texts: Iterable[str], tokenized: bool = False) -> Iterator[Sentence]:
        for batch in batches(texts, BATCH_WORDS):
            docs = [self._tokenize(text.split(), tokenized) for text in batch]
            for text, doc in zip(batch, self._nlp.pipe(docs, batch_size=len(docs)), strict=True):
                yield Sentence(text, self._dependencies(doc))

    def _tokenize(self, pieces: list[str], tokenized: bool) -> Doc:
        # spaCy would make a token of any white space but a single blank.
        return Doc(self._nlp.vocab, pieces) if tokenized else self._nlp.make_doc(" ".join(pieces))

    def _dependencies(self, doc: Doc) -> Dependencies:
        # One array, since a Token object per word costs several times as much.
        columns = doc.to_array(["ORTH", "LEMMA", "POS", "TAG", "DEP", "HEAD"]).T
        text_of = self._nlp.vocab.strings.__getitem__
        words, lemmas, upos, tags, labels = (tuple(map(text_of, c)) for c in columns[:5].tolist())
        offsets = columns[5].astype("int64").tolist()
        heads = [word + offset if offset else -1 for word, offset in enumerate(offsets)]
        if "" in lemmas:
            lemmas = tuple(lemma or word for lemma, word in zip(lemmas, words, strict=True))
        return Dependencies(
            words, lemmas, upos, tags, *join_roots(heads, labels, upos), self._scheme
        )
