"""spaCy's dependency parser. Both trees are derived from its output."""

import gc
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from azmat.batches import text_batches
from azmat.errors import AzmatError
from azmat.resources.spacy_model import NAME, fetch_spacy_model
from azmat.trees.dependencies import Dependencies, Scheme, join_roots
from azmat.trees.sentence import Sentence

if TYPE_CHECKING:
    from spacy.tokens import Doc

UNUSED = ("ner", "senter")
BATCH_WORDS = 2000
# spaCy keeps every word it has seen. Past this many the model is loaded afresh.
MAX_VOCABULARY = 100_000


def fetch(name: str | None = None) -> Path:
    if name not in (None, NAME):
        raise AzmatError(f"this release of AZMAT knows no parser called {name!r}")
    return fetch_spacy_model()


class SpacyParser:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._load()

    def parse(self, texts: Iterable[str], tokenized: bool = False) -> Iterator[Sentence]:
        for batch in text_batches(texts, BATCH_WORDS):
            if len(self._nlp.vocab) > self._limit:
                del self._nlp, self._lemmas
                gc.collect()
                self._load()
            yield from map(Sentence, batch, self._parse_batch(batch, tokenized))

    def _load(self) -> None:
        import spacy  # Seconds, which finding the model should not cost.
        from thinc.api import use_ops

        from azmat.trees.parsers.spacy_lemmas import RememberedLemmas, can_remember

        try:
            with use_ops("numpy", use_blis=False):  # numpy's BLAS is up to twice as fast.
                nlp = spacy.load(self._folder, exclude=UNUSED)
        except (OSError, ValueError, KeyError) as error:
            raise AzmatError(f"{self._folder}: spaCy cannot load this model ({error})") from None
        if not {"tagger", "parser"} <= set(nlp.pipe_names):
            raise AzmatError(f"{self._folder}: this spaCy model needs both a tagger and a parser")
        self._nlp = nlp
        self._limit = len(nlp.vocab) + MAX_VOCABULARY
        self._scheme: Scheme = "clearnlp" if "pobj" in nlp.get_pipe("parser").labels else "ud"
        self._lemmas = RememberedLemmas(nlp) if can_remember(nlp) else None

    def _parse_batch(self, texts: list[str], tokenized: bool) -> list[Dependencies]:
        from spacy.tokens import Doc

        from azmat.trees.parsers.spacy_lemmas import COMPONENTS, annotations

        nlp, lemmas = self._nlp, self._lemmas
        # spaCy would make a token of any white space but a single blank.
        pieces = [text.split() for text in texts]
        docs = [Doc(nlp.vocab, p) if tokenized else nlp.make_doc(" ".join(p)) for p in pieces]
        docs = list(nlp.pipe(docs, batch_size=len(docs), disable=COMPONENTS if lemmas else []))
        annotated = lemmas.annotate(docs) if lemmas else map(annotations, docs)
        return list(map(self._dependencies, docs, annotated))

    def _dependencies(self, doc: "Doc", tokens: list[tuple[str, ...]]) -> Dependencies:
        words, lemmas, upos, tags, labels = zip(*tokens, strict=True)
        offsets = doc.to_array("HEAD").astype("int64").tolist()
        heads = [word + offset if offset else -1 for word, offset in enumerate(offsets)]
        if "" in lemmas:
            lemmas = tuple(lemma or word for lemma, word in zip(lemmas, words, strict=True))
        return Dependencies(
            words, lemmas, upos, tags, *join_roots(heads, labels, upos), self._scheme
        )


load = SpacyParser
