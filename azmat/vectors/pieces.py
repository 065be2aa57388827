"""An encoder's word pieces, and where each lies in the text.

Only the ids are asked of the tokenizers library, which has given no offsets since version 1.0.
"""

import codecs
import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

# Between two pieces, a tokenizer may drop up to this many characters that are not blanks.
_DROPPED = 4
# Byte-level BPE spells a printable Latin-1 byte as itself, and the others from U+0100 on.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_BYTE_OF = {chr(byte): bytes([byte]) for byte in _PRINTABLE} | {
    chr(0x100 + at): bytes([byte]) for at, byte in enumerate(sorted({*range(256)} - {*_PRINTABLE}))
}
# SentencePiece's way with a character that it does not know.
_ONE_BYTE = re.compile("<0x([0-9A-F]{2})>")


class Pieces:
    def __init__(self, path: Path) -> None:
        settings = json.loads(path.read_bytes()) | {"truncation": None, "padding": None}
        tokenizer: Any = Tokenizer.from_str(json.dumps(settings))
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        self._byte_level = '"ByteLevel"' in json.dumps(settings.get("pre_tokenizer"))
        self._suffix = settings["model"].get("end_of_word_suffix") or ""
        # Other tokenizers may drop accents; a byte-level one may give them pieces of their own.
        self._fold = _fold_case if self._byte_level else _fold
        self._bytes = lru_cache(maxsize=50_000)(self._bytes_of)
        framed, bare = self._tokenizer.encode("a").ids, self.ids("a")
        start = framed.index(bare[0])
        # The special tokens around every input, such as [CLS] and [SEP].
        self.before, self.after = framed[:start], framed[start + len(bare) :]

    def split(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """The pieces' ids, without special tokens, and each piece's span of characters."""
        ids = self.ids(text)
        folded = list(map(self._fold, text))
        letters = "".join(folded)
        origin = [at for at, character in enumerate(folded) for _ in character]
        spans: list[tuple[int, int]] = []
        cursor = unplaced = 0
        for piece, shared in self._letters(ids):
            cursor -= 0 if unplaced else shared
            limit = len(letters) if unplaced else cursor + _DROPPED + len(piece)
            start = letters.find(piece, cursor, limit) if piece else -1
            if start < 0:  # An unknown token, say. It gets what lies between its neighbours.
                unplaced += 1
                continue
            spans += [(cursor, start)] * unplaced + [(start, start + len(piece))]
            cursor, unplaced = start + len(piece), 0
        spans += [(cursor, len(letters))] * unplaced
        return ids, [(origin[a], origin[b - 1] + 1) if a < b else (0, 0) for a, b in spans]

    def ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _letters(self, ids: list[int]) -> Iterator[tuple[str, int]]:
        """What each piece spells, and how many of those letters it shares with the one before."""
        # A character whose bytes lie in several pieces belongs to each of them.
        pieces = list(map(self._bytes, ids))
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        text, done, inside = b"".join(pieces).decode(errors="replace"), 0, False
        for piece in pieces:
            start, shared = done, len(self._fold(text[done])) if inside else 0
            done += len(decoder.decode(piece))
            inside = bool(decoder.getstate()[0])
            yield "".join(map(self._fold, text[start : done + inside])), shared

    def _bytes_of(self, piece: int) -> bytes:
        """Without the marks by which WordPiece, BPE and SentencePiece show where words part."""
        token = self._tokenizer.id_to_token(piece).removesuffix(self._suffix)
        if self._byte_level:
            return b"".join(_BYTE_OF.get(symbol) or symbol.encode() for symbol in token)
        if byte := _ONE_BYTE.fullmatch(token):
            return bytes.fromhex(byte[1])
        return token.removeprefix("##").lstrip("Ġ▁").encode()


@lru_cache(maxsize=10_000)
def _fold_case(character: str) -> str:
    """In lower case, decomposed; nothing for a blank or a control character."""
    parts = unicodedata.normalize("NFKD", character.lower())
    return "".join(part for part in parts if unicodedata.category(part)[0] not in "ZC")


@lru_cache(maxsize=10_000)
def _fold(character: str) -> str:
    """Also without accents."""
    return "".join(part for part in _fold_case(character) if unicodedata.category(part)[0] != "M")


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
