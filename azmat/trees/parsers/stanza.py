"""Stanza: its constituency parser gives the phrase tree, and its UD parser the GCG tree."""

import pickle
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from azmat.batches import text_batches
from azmat.errors import AzmatError
from azmat.resources.stanza_models import fetch_stanza_models
from azmat.trees.constituents import Spans
from azmat.trees.parsers.parts import Part, Word, join_parts, sentence_of
from azmat.trees.sentence import Sentence

LIBRARIES = ("stanza", "torch")
ANNOTATORS = ("pos", "lemma", "depparse", "constituency")
BATCH_WORDS = 3000
_STUCK = "Stanza's constituency parser got stuck, so phrases are projected from the dependencies"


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
            documents = self._pipeline.bulk_process(documents, processors=ANNOTATORS[:-1])
            all_have_trees = self._add_trees(documents)
            for text, document in zip(batch, documents, strict=True):
                has_trees = all_have_trees or self._add_trees([document])
                parts = (_part(sentence, has_trees) for sentence in document.sentences)
                dependencies, spans = join_parts(parts)
                trouble = "" if has_trees else _STUCK
                yield sentence_of(text, dependencies, spans if has_trees else None, trouble)

    def _add_trees(self, documents: list[Any]) -> bool:
        """Stanza drops a sentence on which it gets stuck, and then fails to count its trees."""
        try:
            self._pipeline.bulk_process(documents, processors=ANNOTATORS[-1:])
        except (AssertionError, ValueError):
            return False
        return True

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


def _part(sentence: Any, has_tree: bool) -> Part:
    words = []
    for word in sentence.words:
        tags = word.upos or "X", word.xpos or "XX"
        words.append(Word(word.text, word.lemma or word.text, *tags, word.head - 1, word.deprel))
    return Part(words, _spans(sentence.constituency) if has_tree else {})


def _spans(root: Any) -> Spans:
    """The phrases below ROOT. Of a unary chain, the top one stays."""
    spans: Spans = {}
    position = 0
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
