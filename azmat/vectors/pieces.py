"""An encoder's word pieces, and where each lies in the text.

Only the ids are asked of the tokenizers library, which has given no offsets since version 1.0.
"""

import json
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

# Between two pieces, a tokenizer may drop up to this many characters that are not blanks.
_DROPPED = 4


class Pieces:
    def __init__(self, path: Path) -> None:
        settings = json.loads(path.read_bytes()) | {"truncation": None, "padding": None}
        tokenizer: Any = Tokenizer.from_str(json.dumps(settings))
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        self._letters = lru_cache(maxsize=50_000)(self._letters_of)
        framed, bare = self._tokenizer.encode("a").ids, self._ids("a")
        start = framed.index(bare[0])
        # The special tokens around every input, such as [CLS] and [SEP].
        self.before, self.after = framed[:start], framed[start + len(bare) :]

    def split(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """The pieces' ids, without special tokens, and each piece's span of characters."""
        ids = self._ids(text)
        folded = list(map(_fold, text))
        letters = "".join(folded)
        origin = [at for at, character in enumerate(folded) for _ in character]
        spans: list[tuple[int, int]] = []
        cursor = unplaced = 0
        for piece in map(self._letters, ids):
            limit = len(letters) if unplaced else cursor + _DROPPED + len(piece)
            start = letters.find(piece, cursor, limit) if piece else -1
            if start < 0:  # An unknown token, say. It gets what lies between its neighbours.
                unplaced += 1
                continue
            spans += [(cursor, start)] * unplaced + [(start, start + len(piece))]
            cursor, unplaced = start + len(piece), 0
        spans += [(cursor, len(letters))] * unplaced
        return ids, [(origin[a], origin[b - 1] + 1) if a < b else (0, 0) for a, b in spans]

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _letters_of(self, piece: int) -> str:
        """Without the marks by which WordPiece, BPE and SentencePiece show where words begin."""
        return "".join(
            map(_fold, self._tokenizer.id_to_token(piece).removeprefix("##").lstrip("Ġ▁"))
        )


@lru_cache(maxsize=10_000)
def _fold(character: str) -> str:
    """In lower case, without accents; nothing for a blank or a control character."""
    parts = unicodedata.normalize("NFKD", character.lower())
    return "".join(part for part in parts if unicodedata.category(part)[0] not in "MZC")


def locate(words: Sequence[str], text: str) -> np.ndarray:
    """Each word's span of characters. A word that a parser respelled gets the next characters."""
    spans, cursor = [], 0
    for word in words:
        start = text.find(word, cursor)
        if start < 0 or sum(map(str.isalnum, text[cursor:start])) > 8:
            spans.append((cursor, cursor + 2))
        else:
            cursor = start + len(word)
            spans.append((start, cursor))
    return np.array(spans)
