"""Pairs that share their sentences' work, and their word types'."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.lexicon import Lexicon
from azmat.systems.additive.alignment.reading import Reading
from azmat.systems.additive.alignment.relations import Relations
from azmat.systems.additive.alignment.stock import Stock
from azmat.systems.additive.alignment.words import Words

# Tokens in a block's distinct sentences. Its tables grow as the square of this.
BLOCK_TOKENS = 7000
# Cells a batch: enough to spread numpy's overhead, few enough to stay in the processor's cache.
BATCH_CELLS = 200_000

ReadPair = tuple[Reading, Reading]


class Block:
    def __init__(self, readings: Sequence[Reading], pairs: np.ndarray, lexicon: Lexicon) -> None:
        """Each pair is put in alphabetical order, so (A, B) and (B, A) give the same numbers."""
        self._stock = stock = Stock(readings, lexicon)
        texts = [it.sentence.text for it in readings]
        ranks = {text: at for at, text in enumerate(sorted(texts))}
        first, second = np.array([ranks[text] for text in texts])[pairs.T]
        self._pairs = np.where((first > second)[:, None], pairs[:, ::-1], pairs)
        self._relations = Relations(stock, self._uncopied_types(), lexicon)

    def alignments(self) -> Iterator[Alignment]:
        ends = self._stock.sides.lengths[self._pairs].prod(axis=1).cumsum()
        batch = (ends - 1) * -(-ends[-1] // BATCH_CELLS) // ends[-1]
        for pairs in np.split(self._pairs, np.flatnonzero(np.diff(batch)) + 1):
            yield Alignment(Words(self._stock, pairs.ravel()), self._relations)

    def _uncopied_types(self) -> np.ndarray:
        """Only a content word whose lemma some partner lacks needs to be looked up in WordNet."""
        stock = self._stock
        holds = np.zeros((len(stock.readings), stock.lemma.max() + 1), bool)
        holds[stock.sides.of_word, stock.lemma] = True
        meets = np.zeros((len(stock.readings),) * 2, np.float32)
        meets[self._pairs, self._pairs[:, ::-1]] = True
        is_lacked = csr_array(meets) @ (~holds).astype(np.float32) > 0
        is_open = is_lacked[stock.sides.of_word, stock.lemma] & (stock.traits["content"] > 0)
        return np.unique(stock.type[is_open])


def blocks(pairs: Sequence[ReadPair], lexicon: Lexicon) -> Iterator[Block]:
    """Runs of pairs, in order, each as long as BLOCK_TOKENS allows."""
    readings: list[Reading] = []
    numbers: dict[int, int] = {}
    order: list[int] = []
    size = 0
    for pair in pairs:
        if size > BLOCK_TOKENS:
            yield Block(readings, np.reshape(order, (-1, 2)), lexicon)
            readings, numbers, order, size = [], {}, [], 0
        for reading in pair:
            if (number := numbers.get(id(reading))) is None:
                number = numbers[id(reading)] = len(readings)
                readings.append(reading)
                size += len(reading.tokens)
            order.append(number)
    if order:
        yield Block(readings, np.reshape(order, (-1, 2)), lexicon)
