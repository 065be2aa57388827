"""Do the matrices saturate, so that every dependent cues one vector, and what would cure it?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from azmat.batches import batches
from azmat.compose.dependency_contexts import train_embeddings
from azmat.compose.matrices import AssociativeMatrices, Matrices, train_matrices
from azmat.experiment.studies.held_out import HeldOutDomains
from azmat.systems.replica.blocks import NodeCosines, node_cosines
from azmat.trees.sentence import ParsedPair
from azmat.vectors.store import WordVectors

RANKS = 20
PENALTIES = (0.0001, 0.001, 0.01, 0.1, 1.0)
_POWERS = np.array([1, 4, 16])


class Variant(NamedTuple):
    name: str
    spectra: pd.DataFrame
    predictions: np.ndarray


def study_saturation(
    pairs: pd.DataFrame,
    parsed: Sequence[ParsedPair],
    vectors: WordVectors,
    settings: Mapping[str, Any],
    seed: int,
) -> Iterator[Variant]:
    """Each variant's spectra, and held-out-domain predictions from its phrases alone."""
    sentences = list({sentence.text: sentence for pair in parsed for sentence in pair}.values())
    if settings["embeddings"] == "svd":
        vectors = train_embeddings(sentences, settings["svd_dimensions"], seed)
    coarse = "dependency" if settings["labels"] == "fine" else settings["labels"]
    variants = {
        "plain": (coarse, False),
        "centred": (coarse, True),
        "finer labels": ("fine", False),
        "both": ("fine", True),
    }
    held_out = HeldOutDomains(pairs, PENALTIES, seed)
    for name, (labels, centre) in variants.items():
        varied = {**settings, "embeddings": "words", "labels": labels, "centre": centre}
        matrices = train_matrices(sentences, vectors, varied, seed)
        composer = AssociativeMatrices(matrices, vectors, varied)
        features = [
            phrase_matches(cosines)
            for chunk in batches(parsed, 1000)
            for cosines in node_cosines(composer, chunk)
        ]
        predictions, _, _ = held_out.run(np.array(features))
        yield Variant(name, spectra(matrices), predictions)


def spectra(matrices: Matrices) -> pd.DataFrame:
    """Each label's largest singular values, squared, as shares of the matrix's squared norm."""
    rows = []
    for label, triples, entries in zip(
        matrices.labels.tolist(), matrices.triples.tolist(), matrices.entries, strict=True
    ):
        matrix = entries.astype(np.float64)
        squares = np.linalg.eigvalsh(matrix.T @ matrix)[::-1].clip(min=0)
        shares = squares[:RANKS] / (squares.sum() or 1)
        rows += [(label, triples, rank, share) for rank, share in enumerate(shares, 1)]
    return pd.DataFrame(rows, columns=["label", "triples", "rank", "share"])


def phrase_matches(cosines: NodeCosines) -> np.ndarray:
    """How well each sentence's phrases find a match. One word alone counts as a phrase."""
    first_a, first_b = (min(np.count_nonzero(it == 0), len(it) - 1) for it in cosines[:2])
    phrases = cosines.values[first_a:, first_b:].astype(np.float64)
    sides = [
        (phrases.max(axis=axis).clip(min=0)[:, None] ** _POWERS).mean(axis=0) for axis in (0, 1)
    ]
    overall = phrases.mean(), phrases[-1, -1]
    return np.concatenate([np.minimum(*sides), np.maximum(*sides), overall])
