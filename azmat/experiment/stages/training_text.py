"""The sentences that the matrices and the autoencoder may learn from."""

from collections.abc import Iterator

from azmat.experiment.stages import layout
from azmat.trees.sentence import Sentence
from azmat.trees.table import iter_sentences


class TrainingText:
    """Each distinct sentence of the training pairs, then the corpus, read afresh on every pass."""

    def __iter__(self) -> Iterator[Sentence]:
        yield from iter_sentences(layout.TREES)
        yield from iter_sentences(layout.CORPUS)
