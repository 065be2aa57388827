"""The words of many texts, found without a parser, and how alike any two of them are."""

import re
import unicodedata
from array import array
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from azmat.english.frequency import HALF_WEIGHT, frequency
from azmat.english.normalisation import normalise_english
from azmat.english.wordnet import WordNet
from azmat.systems.additive.lexicon import fit_space
from azmat.vectors.store import open_store

# A likeness is one byte, and a word has this with itself.
SAME = 255
# Words that begin with the same five letters mostly share a stem, or are one word misspelled.
STEM_LETTERS, SAME_STEM = 5, 0.95
# All numbers have close vectors. Their likeness is multiplied by this.
OTHER_NUMBER = 0.55
# The share of the gap to 1 that a link in WordNet closes.
LINKED = 0.4
BROAD_AXES = 16
_WORD = re.compile(r"\w+(?:[.,]\d+)*|[^\w\s\x00-\x7f\u2000-\u206f]")
_MARKUP = re.compile(r"<[a-zA-Z/!]|&#?\w+;")


def words_in(text: str) -> list[str]:
    # Tidying every text would take a tenth as long as parsing it.
    text = normalise_english(text) if _MARKUP.search(text) else unicodedata.normalize("NFKC", text)
    return _WORD.findall(re.sub("n['’]t", " not", text.lower())) or [text]


class Vocabulary:
    """Each array has a row for each word."""

    def __init__(self, texts: Sequence[str], vectors: Path, wordnet: Path | None) -> None:
        numbers: dict[str, int] = {}
        # Texts by words, with an entry for each occurrence.
        self.bags = _incidence(map(words_in, texts), numbers)
        words, store = list(numbers), open_store(vectors)
        space, (rows, known) = fit_space(store), store.lookup(words)
        rows = (rows - space.mean) @ space.axes.T * known[:, None]
        norms = np.where(known, np.linalg.norm(rows, axis=1), 1).clip(1e-6)
        self.directions = (rows / norms[:, None]).astype(np.float32)
        share = np.array(list(map(frequency, words)))
        self.weights = (norms * 0.3 * HALF_WEIGHT / (0.3 * HALF_WEIGHT + share)).astype(np.float32)
        self._is_number = np.array([word[0].isdigit() for word in words])
        zipf = np.log10(share) + 9
        bands = [(zipf - low).clip(0, 2) for low in (2, 4, 5)]
        kinds = [*bands, norms.clip(max=2), self._is_number, known, self.directions[:, :BROAD_AXES]]
        self.traits = np.column_stack(kinds).astype(np.float32)
        self._stems = _incidence([it[:STEM_LETTERS] if it.isalpha() else it] for it in words)
        content = [word if it < HALF_WEIGHT else "" for word, it in zip(words, share, strict=True)]
        self._links = _links(content, WordNet(wordnet)) if wordnet else None

    def __len__(self) -> int:
        return len(self.weights)

    def likeness(self, words: np.ndarray) -> np.ndarray:
        """These words by all words. The root of a cosine, since a loose match counts for much."""
        alike = np.sqrt((self.directions[words] @ self.directions.T).clip(0, 1))
        alike[:, self._is_number] *= OTHER_NUMBER
        alike[self._is_number[words]] *= np.where(self._is_number, 1, OTHER_NUMBER)
        if self._links:
            near, own = self._links
            linked = (near[words] @ own).nonzero()
            alike[linked] += LINKED * (1 - alike[linked])
        alike[(self._stems[words] @ self._stems.T).nonzero()] = SAME_STEM
        alike[np.arange(len(words)), words] = 1
        return (alike * SAME).astype(np.uint8)


def _links(words: Sequence[str], wordnet: WordNet) -> tuple[csr_array, csr_array]:
    """Their product is not 0 for synonyms, derived forms, and a word in another's definition."""
    lemmas = list(map(wordnet.base_form, words))
    lemma_of = dict(zip(words, lemmas, strict=True)) | {"": ""}
    near: list[list[Hashable]] = []
    own: list[list[Hashable]] = []
    for lemma in lemmas:
        entry = wordnet.entry(lemma, "")
        defining = set(filter(None, map(lemma_of.get, entry.definitions.split())))
        near.append([*entry.senses, *entry.derived, *defining, (lemma,)] if lemma else [])
        own.append([*entry.senses, lemma, *zip(defining)] if lemma else [])
    both = _incidence(chain(near, own))
    return both[: len(words)], both[len(words) :].T.tocsr()


def _incidence(groups: Iterable[Iterable[Any]], numbers: dict[Any, int] | None = None) -> csr_array:
    """Groups by members, which are numbered as they come."""
    numbers = {} if numbers is None else numbers
    members, ends = array("i"), [0]
    for group in groups:
        members.extend([numbers.setdefault(it, len(numbers)) for it in group])
        ends.append(len(members))
    entries = np.ones(len(members), np.float32), np.array(members), np.array(ends, np.int32)
    return csr_array(entries, shape=(len(ends) - 1, len(numbers)))
