"""The static system's features, from trees, word vectors and WordNet."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from azmat.english.wordnet import WordNet
from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.conflicts import Conflicts
from azmat.systems.additive.alignment.evidence import sentence_vectors, word_evidence
from azmat.systems.additive.alignment.lexicon import Lexicon
from azmat.systems.additive.alignment.measures import measure_pairs
from azmat.systems.additive.alignment.space import Space, fit_space
from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.features import Features
from azmat.trees.sentence import Sentence
from azmat.vectors.store import open_store

# Raise this when a feature changes its meaning, and keep the old one for the models that name it.
FEATURE_VERSION = 1
# The column that is 0 where two sentences have the same words, case and punctuation aside.
DIFFERENT = "not identical"


def open_lexicon(vectors: Path, wordnet: Path, space: Space | None = None) -> Lexicon:
    store = open_store(vectors)
    return Lexicon(store, space or fit_space(store), WordNet(wordnet))


def align(pairs: Sequence[tuple[Sentence, Sentence]], lexicon: Lexicon) -> Alignment:
    """Each pair is put in alphabetical order, so (A, B) and (B, A) give the very same numbers."""
    sentences = [s for a, b in pairs for s in ((a, b) if a.text <= b.text else (b, a))]
    return Alignment(Words(sentences, lexicon), lexicon)


def static_features(alignment: Alignment) -> Features:
    words = alignment.words
    sentences, conflicts = sentence_vectors(words), Conflicts(alignment)
    forms = words.form.tolist()
    different = np.array([forms[a] != forms[b] for a, b in words.sides.pairs()])
    return Features.of(
        words.sides,
        word_evidence(alignment, sentences, conflicts),
        {DIFFERENT: different} | measure_pairs(alignment, sentences, conflicts),
    )
