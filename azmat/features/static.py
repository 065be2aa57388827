"""The static system's features, from trees, word vectors and WordNet."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from azmat.features.alignment.aligner import Alignment
from azmat.features.alignment.conflicts import Conflicts
from azmat.features.alignment.evidence import sentence_vectors, word_evidence
from azmat.features.alignment.lexicon import Lexicon
from azmat.features.alignment.measures import measure_pairs
from azmat.features.alignment.space import Space, fit_space
from azmat.features.alignment.wordnet import WordNet
from azmat.features.alignment.words import Words
from azmat.features.tables import Features
from azmat.trees.sentence import Sentence
from azmat.vectors.store import open_store

# Raise this when a feature changes its meaning, so that older models are refused.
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
