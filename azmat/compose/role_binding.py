"""Role binding: phrase = head + role ⊛ dependent, where ⊛ is circular convolution (Plate 1995).

"Dog bites man" is bites + agent ⊛ dog + patient ⊛ man. A passive has the same roles as its active,
and a modifier has none: it is added to its head. Nothing is learned.
"""

from collections.abc import Sequence

import numpy as np

from azmat.compose.composer import Forest, all_words, unit_rows
from azmat.compose.head_word import HeadWord
from azmat.english.frequency import word_weights
from azmat.trees.sentence import Sentence
from azmat.trees.tree import Tree
from azmat.vectors.store import WordVectors

# The dependency labels of each role, spaCy's and UD's.
ROLES = {
    "agent": ("nsubj", "csubj", "agent", "obl:agent", "nmod:agent"),
    "patient": ("dobj", "obj", "nsubjpass", "csubjpass", "nsubj:pass", "csubj:pass"),
    "oblique": ("prep", "dative", "iobj", "obl", "nmod"),
}


class RoleBinding(HeadWord):
    def __init__(self, vectors: WordVectors, seed: int) -> None:
        super().__init__(vectors, seed)  # G's leaves, so that only composition differs.
        noise = np.random.default_rng(seed).normal(size=(len(ROLES), vectors.dimensions))
        # With every frequency at unit size, a role keeps its fillers' lengths and cosines.
        spectra = np.exp(1j * np.angle(np.fft.rfft(noise)))
        spectrum = dict(zip(ROLES, spectra, strict=True))
        self._roles = {label: spectrum[role] for role, labels in ROLES.items() for label in labels}

    def compose(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> list[np.ndarray]:
        forest, words = Forest.by_heads(trees), self.leaves(all_words(sentences))
        weights = np.concatenate([word_weights(sentence.words) for sentence in sentences])
        # A convolution is a product of spectra, so phrases are built as spectra.
        fillers = np.fft.rfft(weights[:, None] * unit_rows(words))
        spectra, roles = np.ones((2, len(forest), fillers.shape[1]), fillers.dtype)
        spectra[forest.leaves] = fillers
        labels = (label for tree in trees for label in tree.relations)
        for phrase, label in zip(forest.phrases, labels, strict=True):
            if label in self._roles:
                roles[phrase] = self._roles[label]
        for level in forest.levels:
            head, dependent = spectra[forest.children[level].T]
            spectra[level] = head + roles[level] * dependent
        nodes = np.empty((len(forest), words.shape[1]), np.float32)
        nodes[forest.leaves] = words
        nodes[forest.phrases] = np.fft.irfft(spectra[forest.phrases], words.shape[1])
        return forest.split(nodes)
