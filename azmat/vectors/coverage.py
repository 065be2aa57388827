"""How much of a text a set of vectors knows."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from azmat.vectors.store import VectorStore


def coverage(store: VectorStore, words: Iterable[str], commonest: int = 20) -> dict[str, Any]:
    """The shares of tokens and of types that have a vector; None if there are no words."""
    counts = Counter(words)
    rows = store.rows(counts)
    unknown = [item for item, row in zip(counts.items(), rows, strict=True) if row < 0]
    unknown.sort(key=lambda item: (-item[1], item[0]))
    tokens, types = counts.total(), len(counts)
    return {
        "tokens": tokens,
        "types": types,
        "token_coverage": 1 - sum(count for _, count in unknown) / tokens if tokens else None,
        "type_coverage": 1 - len(unknown) / types if types else None,
        "commonest_unknown": [[word, count] for word, count in unknown[:commonest]],
    }
