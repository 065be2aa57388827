"""Reading a stream of any length in bounded memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def batches(
    items: Iterable[Item], limit: float, size: Callable[[Item], float] = lambda _: 1
) -> Iterator[list[Item]]:
    """The items in order. A batch ends once its sizes add up to ``limit``."""
    batch: list[Item] = []
    total = 0.0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def text_batches(texts: Iterable[str], words: int) -> Iterator[list[str]]:
    """The non-blank texts, by their number of words, on which a parser's memory depends."""
    return batches(filter(str.strip, texts), words, lambda text: len(text.split()))
