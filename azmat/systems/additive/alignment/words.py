"""The words of many pairs, laid end to end so that later steps are a few array operations."""

from functools import cached_property

import numpy as np

from azmat.systems.additive.alignment.cells import Cells, cosines
from azmat.systems.additive.alignment.lexicon import Lexeme
from azmat.systems.additive.alignment.reading import Reading
from azmat.systems.additive.alignment.stock import Stock
from azmat.trees.dependencies import Dependencies


class Words:
    """The stock's arrays, for the sentences in ``order``. Sentences 2k and 2k + 1 make pair k."""

    def __init__(self, stock: Stock, order: np.ndarray) -> None:
        self.stock, self.order = stock, order
        self.sides, self.source = stock.sides.arranged(order)
        self.everyone = np.arange(len(self.source))
        self._shift = self.everyone - self.source
        self.head, self.governor = self.linked(stock.head), self.linked(stock.governor)
        self.form, self.lemma = self.of(stock.form), self.of(stock.lemma)
        self.role, self.weight = self.of(stock.role), self.of(stock.weight)
        self.information = self.of(stock.information)

    def __len__(self) -> int:
        return len(self.source)

    def of(self, values: np.ndarray) -> np.ndarray:
        """From one value for each of the stock's words."""
        return values.take(self.source, axis=0)

    def linked(self, words: np.ndarray) -> np.ndarray:
        """The same, where the values are words of the same sentence."""
        return self.of(words) + self._shift

    def is_a(self, *upos: str) -> np.ndarray:
        return self.of(self.stock.is_a(*upos))

    def trait(self, name: str) -> np.ndarray:
        return self.of(self.stock.traits[name])

    def cosines(self, vectors: np.ndarray) -> np.ndarray:
        """For each cell, from a unit vector for each of the stock's words."""
        return cosines(vectors, self.stock.sides, self.order)

    @cached_property
    def cells(self) -> Cells:
        return Cells(self.sides)

    @cached_property
    def position(self) -> np.ndarray:
        return self.of(self.stock.position)

    @cached_property
    def readings(self) -> list[Reading]:
        return [self.stock.readings[at] for at in self.order.tolist()]

    def lexeme(self, word: int) -> Lexeme:
        return self.stock.lexemes[self.source[word]]

    def upos(self, word: int) -> str:
        return self.stock.upos[self.source[word]]

    def parse_of(self, word: int) -> Dependencies:
        return self.stock.readings[self.order[self.sides.of_word[word]]].sentence.dependencies

    def by_token(self, values: np.ndarray) -> list[np.ndarray]:
        """For each sentence, its words' values with a 0 for each punctuation mark."""
        return [
            np.bincount(self.position[words], values[words], len(reading.tokens))
            for reading, words in zip(self.readings, self.sides.slices(), strict=True)
        ]

    def same(self, others: np.ndarray, words: np.ndarray | slice = slice(None)) -> np.ndarray:
        return (self.form[words] == self.form[others]) | (self.lemma[words] == self.lemma[others])
