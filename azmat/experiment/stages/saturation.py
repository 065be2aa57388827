"""Do the matrices saturate, so that every dependent cues one vector, and what would cure it?"""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd

from azmat.compose.matrices import AssociativeMatrices, Matrices, train_embeddings, train_matrices
from azmat.experiment.stages.inputs import parsed_chunks, read_pairs, write_results
from azmat.experiment.stages.layout import Job
from azmat.experiment.stages.phrases import HeldOutDomains
from azmat.systems.replica.blocks import NodeCosines, node_cosines
from azmat.text import batches
from azmat.vectors.store import WordVectors, open_store

RANKS = 20
PENALTIES = (0.0001, 0.001, 0.01, 0.1, 1.0)
_POWERS = np.array([1, 4, 16])


def run_study_saturation(job: Job) -> None:
    write_results("saturation", _variants(job) if job.params["experiments"]["saturation"] else ())


def _variants(job: Job) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each one's spectra, and held-out-domain predictions from its phrases alone."""
    pairs, settings, seed = read_pairs(), job.params["matrices"], job.params["seed"]
    parsed = [pair for _, chunk in parsed_chunks(pairs) for pair in chunk]
    vectors: WordVectors = open_store(job.vectors("A"))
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
        cosines = (node_cosines(composer, chunk) for chunk in batches(parsed, 1000))
        features = list(map(phrase_matches, chain.from_iterable(cosines)))
        yield "predictions", held_out.table(name, np.array(features))
        yield "spectra", spectra(matrices).assign(variant=name)


def spectra(matrices: Matrices) -> pd.DataFrame:
    """Each label's largest singular values, squared, as shares of the matrix's squared norm."""
    rows = []
    labels = zip(matrices.labels.tolist(), matrices.triples.tolist(), strict=True)
    for (label, triples), matrix in zip(labels, matrices.entries.astype(float), strict=True):
        squares = np.linalg.eigvalsh(matrix.T @ matrix)[::-1].clip(min=0)
        shares = squares[:RANKS] / (squares.sum() or 1)
        rows += [(label, triples, rank, share) for rank, share in enumerate(shares, 1)]
    return pd.DataFrame(rows, columns=["label", "triples", "rank", "share"])


def phrase_matches(cosines: NodeCosines) -> np.ndarray:
    """How well each sentence's phrases find a match. One word alone counts as a phrase."""
    first_a, first_b = (min(np.count_nonzero(side == 0), len(side) - 1) for side in cosines[:2])
    phrases = cosines.values[first_a:, first_b:].astype(np.float64)
    sides = [(phrases.max(axis).clip(min=0)[:, None] ** _POWERS).mean(axis=0) for axis in (0, 1)]
    overall = phrases.mean(), phrases[-1, -1]
    return np.concatenate([np.minimum(*sides), np.maximum(*sides), overall])
