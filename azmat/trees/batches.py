"""Group texts for a parser by their number of words, which is what its memory depends on."""

from collections.abc import Iterable, Iterator


def batches(texts: Iterable[str], words: int) -> Iterator[list[str]]:
    """The non-blank texts in order, in lists of about this many words."""
    batch: list[str] = []
    size = 0
    for text in texts:
        if length := len(text.split()):
            batch.append(text)
            size += length
        if size >= words:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
