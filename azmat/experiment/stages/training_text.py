"""The sentences that the matrices and the autoencoder may learn from."""

from collections.abc import Iterator

from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs
from azmat.trees.sentence import Sentence
from azmat.trees.table import iter_sentences


class TrainingText:
    """Each distinct sentence of the training pairs, then the corpus, read afresh on every pass."""

    def __init__(self) -> None:
        pairs = read_pairs().query("split == 'train'")
        self._texts = {*pairs["a"], *pairs["b"]}

    def __iter__(self) -> Iterator[Sentence]:
        yield from (it for it in iter_sentences(layout.TREES) if it.text in self._texts)
        yield from iter_sentences(layout.CORPUS)
