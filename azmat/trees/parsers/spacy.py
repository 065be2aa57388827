"""spaCy's dependency parser. Both trees are derived from its output."""

import gc
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from azmat.errors import AzmatError
from azmat.process import is_command
from azmat.resources.word_vectors import NAME, fetch_spacy_model
from azmat.text import text_batches
from azmat.trees.sentence import Sentence
from azmat.trees.tree import Dependencies, Scheme, join_roots

if TYPE_CHECKING:
    from spacy.language import Language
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
                del self._nlp, self._standard
                gc.collect()
                self._load()
            yield from map(Sentence, batch, self._parse_batch(batch, tokenized))

    def _load(self) -> None:
        try:
            self._nlp = nlp = _load_pipeline(self._folder)
        except (OSError, ValueError, KeyError, EOFError) as error:
            raise AzmatError(f"{self._folder}: spaCy cannot load this model ({error})") from None
        if not {"tagger", "parser"} <= set(nlp.pipe_names):
            raise AzmatError(f"{self._folder}: this spaCy model needs both a tagger and a parser")
        from azmat.trees.parsers.spacy_shortcuts import StandardPipeline, is_standard

        self._limit = len(nlp.vocab) + MAX_VOCABULARY
        self._scheme: Scheme = "clearnlp" if "pobj" in nlp.get_pipe("parser").labels else "ud"
        self._standard = StandardPipeline(nlp) if is_standard(nlp) else None

    def _parse_batch(self, texts: list[str], tokenized: bool) -> list[Dependencies]:
        from spacy.tokens import Doc

        from azmat.trees.parsers.spacy_shortcuts import annotations

        nlp = self._nlp
        # spaCy would make a token of any white space but a single blank.
        pieces = [text.split() for text in texts]
        docs = [Doc(nlp.vocab, p) if tokenized else nlp.make_doc(" ".join(p)) for p in pieces]
        if self._standard:
            return list(map(self._dependencies, docs, self._standard(docs)))
        parsed = nlp.pipe(docs, batch_size=len(docs))
        return [self._dependencies(doc, annotations(doc)) for doc in parsed]

    def _dependencies(self, doc: "Doc", tokens: list[tuple[str, ...]]) -> Dependencies:
        words, lemmas, upos, tags, labels = zip(*tokens, strict=True)
        offsets = doc.to_array("HEAD").astype("int64").tolist()
        heads = [word + offset if offset else -1 for word, offset in enumerate(offsets)]
        if "" in lemmas:
            lemmas = tuple(lemma or word for lemma, word in zip(lemmas, words, strict=True))
        arcs = join_roots(heads, labels, upos)
        return Dependencies(words, lemmas, upos, tags, *arcs, self._scheme)


load = SpacyParser


def _load_pipeline(folder: Path) -> "Language":
    # thinc imports PyTorch wherever it finds it, which takes seconds, and spaCy's own layers need
    # none. In a user's program, thinc must stay whole for other pipelines.
    config = (folder / "config.cfg").read_text(encoding="utf-8")
    layers = re.findall(r'@architectures = "([\w-]+)', config)
    if hidden := is_command() and "torch" not in sys.modules and set(layers) <= {"spacy"}:
        sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        import spacy
    finally:
        if hidden:
            del sys.modules["torch"]
    import srsly
    from thinc.api import use_ops

    # spaCy would build its default tokenizer, only to replace all its rules by the stored ones.
    spacy.registry.tokenizers.register("azmat.Empty", func=_empty_tokenizer)
    stored = '"spacy.Tokenizer.v1"' in config and (folder / "tokenizer").is_file()
    changes = {"nlp.tokenizer": {"@tokenizers": "azmat.Empty"}} if stored else {}
    # The 400 MB of vectors are mapped, and the list of their words is of no use here.
    settings = folder / "vocab/vectors.cfg"
    mapped = settings.is_file() and srsly.read_json(settings) == {"mode": "default"}
    with use_ops("numpy", use_blis=False):  # numpy's BLAS is up to twice as fast.
        unread = [*UNUSED, *(["strings", "vectors"] if mapped else [])]
        nlp = spacy.load(folder, exclude=unread, config=changes)
    if mapped:
        nlp.vocab.vectors.data = np.asarray(np.load(folder / "vocab/vectors", mmap_mode="r"))
        nlp.vocab.vectors.key2row = srsly.read_msgpack(folder / "vocab/key2row")
    return nlp


def _empty_tokenizer() -> Callable[[Any], Any]:
    from spacy.tokenizer import Tokenizer

    return lambda nlp: Tokenizer(nlp.vocab)
