"""WordNet's plain dictionary files, searched in place, since most of them is never needed.

Builds of WordNet 3.0 differ in byte offsets and in the order of senses. Here an offset is only a
synset's name within one build, and all senses of a word count alike.
"""

from bisect import bisect_left
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from azmat.errors import AzmatError

PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_DERIVED, _BROADER, _SIMILAR, _OPPOSITE = range(4)
_POINTERS = {
    b"+": _DERIVED,  # destroy, destruction
    b"\\": _DERIVED,  # Syrian, Syria
    b"=": _DERIVED,  # heavy, weight
    b"@": _BROADER,
    b"@i": _BROADER,
    b"&": _SIMILAR,
    b"$": _SIMILAR,
    b"^": _SIMILAR,
    b"*": _SIMILAR,  # snore, sleep
    b">": _SIMILAR,  # kill, die
    b"!": _OPPOSITE,
}
_ENDINGS = (
    *(("s", "", "n"), ("s", "", "v"), ("ies", "y", "n"), ("ies", "y", "v")),
    *(("es", "", "n"), ("es", "", "v"), ("ed", "e", "v"), ("ed", "", "v"), ("ied", "y", "v")),
    *(("ing", "e", "v"), ("ing", "", "v")),
)

Synsets = frozenset[bytes]


class Entry(NamedTuple):
    """A word's synsets, and those one link away."""

    senses: Synsets
    derived: Synsets
    broader: Synsets
    similar: Synsets
    opposite: Synsets


class WordNet:
    def __init__(self, folder: Path) -> None:
        try:
            self._index = {p: _lines(folder / f"index.{name}") for p, name in PARTS.items()}
            self._data = {p: _lines(folder / f"data.{name}") for p, name in PARTS.items()}
        except OSError as error:
            raise AzmatError(f"{error.filename}: cannot read WordNet ({error.strerror})") from None
        self.entry = lru_cache(maxsize=20_000)(self._entry)

    def base_form(self, word: str) -> str:
        """The word without a regular ending, if WordNet lists only that."""
        if word.endswith(("s", "ed", "ing")) and not self._senses(word, "n"):
            for ending, restored, part in _ENDINGS:
                base = word.removesuffix(ending) + restored
                if word.endswith(ending) and len(base) > 2 and self._senses(base, part):
                    return base
        return word

    def _entry(self, lemma: str, part: str) -> Entry:
        """For one part of speech or, if the tagger chose one that the word lacks, for all."""
        senses = self._senses(lemma, part) if part else []
        senses = senses or [sense for other in PARTS for sense in self._senses(lemma, other)]
        linked: list[list[bytes]] = [[], [], [], []]
        for sense in senses:
            line = _find(self._data[chr(sense[0])], sense[1:])
            fields = line[: line.find(b" | ")].split()
            first = 5 + 2 * int(fields[3], 16)
            for at in range(first, first + 4 * int(fields[first - 1]), 4):
                if (kind := _POINTERS.get(fields[at])) is not None:
                    linked[kind].append(fields[at + 2].replace(b"s", b"a") + fields[at + 1])
        return Entry(frozenset(senses), *map(frozenset, linked))

    def _senses(self, lemma: str, part: str) -> list[bytes]:
        fields = _find(self._index[part], lemma.encode(errors="replace")).split()
        return [part.encode() + offset for offset in fields[-int(fields[2]) :]] if fields else []


def _lines(path: Path) -> list[bytes]:
    """In sorted order, without the licence, whose lines start with spaces."""
    return sorted(line for line in path.read_bytes().splitlines() if not line.startswith(b" "))


def _find(lines: list[bytes], key: bytes) -> bytes:
    at = bisect_left(lines, key + b" ")
    return lines[at] if at < len(lines) and lines[at].startswith(key + b" ") else b""
