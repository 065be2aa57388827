"""Stanza: its constituency parser gives the phrase tree, and its UD parser the GCG tree."""

import pickle
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from azmat.batches import text_batches
from azmat.errors import AzmatError
from azmat.resources.stanza_models import fetch_stanza_models
from azmat.trees.analysis import analyse
from azmat.trees.constituents import Spans, penn_tree
from azmat.trees.dependencies import Dependencies, join_roots
from azmat.trees.sentence import Sentence

LIBRARIES = ("stanza", "torch")
ANNOTATORS = ("pos", "lemma", "depparse", "constituency")
BATCH_WORDS = 3000


class StanzaParser:
    def __init__(self, folder: Path) -> None:
        try:
            import stanza
        except ImportError:
            raise AzmatError(
                f"{folder} holds Stanza models, and Stanza is not installed. "
                "Install the extra azmat[stanza]: in its checkout, run `pip install '.[stanza]'`"
            ) from None
        self._document = stanza.Document
        try:
            # Stanza adds its multiword expander by itself, where the tokenizer needs one.
            self._pipeline = stanza.Pipeline(
                lang="en",
                dir=str(folder),
                processors=",".join(["tokenize", *ANNOTATORS]),
                download_method=None,
                use_gpu=False,
                logging_level="ERROR",
            )
        except (OSError, ValueError, KeyError, RuntimeError, EOFError, pickle.PickleError) as error:
            raise AzmatError(f"{folder}: Stanza cannot load these models ({error})") from None
        if missing := [name for name in ANNOTATORS if name not in self._pipeline.processors]:
            raise AzmatError(f"{folder}: has no English Stanza model for {', '.join(missing)}")

    def parse(self, texts: Iterable[str], tokenized: bool = False) -> Iterator[Sentence]:
        for batch in text_batches(texts, BATCH_WORDS):
            if tokenized:
                documents = [self._from_tokens(text) for text in batch]
            else:
                documents = self._tokenize(batch)
            documents = self._pipeline.bulk_process(documents, processors=ANNOTATORS)
            for text, document in zip(batch, documents, strict=True):
                yield _sentence(text, document.sentences)

    def _tokenize(self, texts: list[str]) -> list[Any]:
        # A blank line inside a text would end its document.
        plain = [" ".join(text.split()) for text in texts]
        documents = self._pipeline.bulk_process(plain, processors=["tokenize"])
        return [
            document if document.sentences else self._from_tokens(text)
            for text, document in zip(plain, documents, strict=True)
        ]

    def _from_tokens(self, text: str) -> Any:
        tokens = [{"id": (i,), "text": word} for i, word in enumerate(text.split(), 1)]
        return self._document([tokens], text=text)


fetch, load = fetch_stanza_models, StanzaParser


def _sentence(text: str, parts: list[Any]) -> Sentence:
    """One tree of each kind, however many sentences Stanza saw in the text."""
    words: list[Any] = []
    heads: list[int] = []
    spans: Spans = {}
    for part in parts:
        heads += [len(words) + word.head - 1 if word.head else -1 for word in part.words]
        spans |= _spans(part.constituency, len(words))
        words += part.words
    upos = tuple(word.upos or "X" for word in words)
    dependencies = Dependencies(
        tuple(word.text for word in words),
        tuple(word.lemma or word.text for word in words),
        upos,
        tuple(word.xpos or "XX" for word in words),
        *join_roots(heads, [word.deprel for word in words], upos),
        "ud",
    )
    return Sentence(text, dependencies, phrase=penn_tree(analyse(dependencies), spans))


def _spans(root: Any, position: int) -> Spans:
    """The phrases below ROOT. Of a unary chain, the top one stays."""
    spans: Spans = {}
    # A node comes off the stack twice: without its start, and later with it.
    stack = [(child, -1) for child in reversed(root.children)]
    while stack:
        node, start = stack.pop()
        if not node.children:
            position += 1
        elif start < 0:
            stack.append((node, position))
            stack += [(child, -1) for child in reversed(node.children)]
        elif position - start > 1:
            spans[start, position] = node.label
    return spans
