"""Role binding: phrase = head + role ⊛ dependent, where ⊛ is circular convolution (Plate 1995).

"Dog bites man" is bites + agent ⊛ dog + patient ⊛ man. A passive has the same roles as its active,
and a modifier has none: it is added to its head. Nothing is learned.
"""

from collections.abc import Sequence

import numpy as np

from azmat.compose.head_word import HeadWord
from azmat.english.frequency import word_weights
from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree
from azmat.vectors.source import WordVectors

# The dependency labels of each role, spaCy's and UD's.
ROLES = {
    "agent": ("nsubj", "csubj", "agent", "obl:agent", "nmod:agent"),
    "patient": ("dobj", "obj", "nsubjpass", "csubjpass", "nsubj:pass", "csubj:pass"),
    "oblique": ("prep", "dative", "iobj", "obl", "nmod"),
}


class RoleBinding:
    tree_kind: TreeKind = "gcg"

    def __init__(self, vectors: WordVectors, seed: int) -> None:
        # The same leaves as G, unknown words included, so that only composition differs.
        self.words = HeadWord(vectors, seed)
        noise = np.random.default_rng(seed).normal(size=(len(ROLES), vectors.dimensions))
        # With every frequency at unit size, a role keeps its fillers' lengths and cosines.
        spectra = np.exp(1j * np.angle(np.fft.rfft(noise)))
        self._spectra = {
            label: spectrum
            for labels, spectrum in zip(ROLES.values(), spectra, strict=True)
            for label in labels
        }

    def compose(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> list[np.ndarray]:
        composed = self.words.compose(sentences, trees)
        for sentence, tree, nodes in zip(sentences, trees, composed, strict=True):
            n = tree.n_leaves
            lengths = np.linalg.norm(nodes[:n], axis=1)
            weights = word_weights(sentence.words) / np.where(lengths > 0, lengths, 1)
            fillers = list(weights[:, None] * nodes[:n])
            for node, label in enumerate(tree.relations, n):
                head, dependent = tree.head_and_dependent(node)
                nodes[node] = fillers[head] + self._bind(label, fillers[dependent])
                fillers.append(nodes[node])
        return composed

    def _bind(self, label: str, filler: np.ndarray) -> np.ndarray:
        if label not in self._spectra:
            return filler
        return np.fft.irfft(self._spectra[label] * np.fft.rfft(filler), len(filler))
