"""WordNet's plain dictionary files, searched in place, since most of them is never needed.

Builds of WordNet 3.0 differ in byte offsets and in the order of senses. Here an offset only
names a synset within one build, and all senses of a word count alike.
"""

import re
from bisect import bisect_left
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from azmat.errors import AzmatError

PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
# Pointers' symbols for each link of an Entry: derived (destruction, Syrian, heavy and weight),
# broader, similar (also snore and sleep, kill and die) and opposite.
_LINKS = (b"+\\=", b"@", b"&$^*>", b"!")
_POINTER = re.compile(rb"([+\\=@&$^*>!])i? (\d{8} [nvar])")
_LETTERS_ONLY = bytes(
    ord(c.lower()) if c.isascii() and c.isalpha() else 32 for c in map(chr, range(256))
)
_ENDINGS = (
    *(("s", "", "n"), ("s", "", "v"), ("ies", "y", "n"), ("ies", "y", "v")),
    *(("es", "", "n"), ("es", "", "v"), ("ed", "e", "v"), ("ed", "", "v"), ("ied", "y", "v")),
    *(("ing", "e", "v"), ("ing", "", "v")),
)

Synsets = tuple[bytes, ...]  # each as a pointer names it: b"02084071 n"


class Entry(NamedTuple):
    """A word's synsets, those one link away, and the words that name or define its senses."""

    senses: frozenset[bytes]
    derived: Synsets
    broader: frozenset[bytes]
    similar: Synsets
    opposite: Synsets
    definitions: str  # in lower case, with a blank before and after each word


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            index = {p: (folder / f"index.{name}").read_bytes() for p, name in PARTS.items()}
            self._data = {
                ord(p): (folder / f"data.{name}").read_bytes() for p, name in PARTS.items()
            }
            irregular = (folder / "verb.exc").read_text(encoding="latin-1").splitlines()
        except OSError as error:
            raise AzmatError(f"{error.filename}: cannot read WordNet ({error.strerror})") from None
        self._index = {part: sorted(text.splitlines()) for part, text in index.items()}
        self._irregular = {forms[0]: forms[-1] for forms in map(str.split, irregular) if forms}
        self.entry = lru_cache(maxsize=20_000)(self._entry)

    def base_form(self, word: str) -> str:
        """The word without its inflection, unless WordNet has it as a noun as it stands."""
        may_be_inflected = word in self._irregular or word.endswith(("s", "ed", "ing"))
        if may_be_inflected and not self._senses(word, "n"):
            if word in self._irregular:
                return self._irregular[word]
            for ending, restored, part in _ENDINGS:
                base = word.removesuffix(ending) + restored
                if word.endswith(ending) and len(base) > 2 and self._senses(base, part):
                    return base
        return word

    def phrasal_senses(self, verb: str, particle: str) -> list[bytes]:
        return self._senses(f"{verb}_{particle}", "v") if particle else []

    def broader(self, senses: list[bytes]) -> list[bytes]:
        lines = (self._line(sense).partition(b" | ")[0] for sense in senses)
        return [to for line in lines for symbol, to in _POINTER.findall(line) if symbol == b"@"]

    def _entry(self, lemma: str, part: str, particle: str = "") -> Entry:
        """For one part of speech or, if the tagger chose one that the word lacks, for all."""
        # With a particle, the senses of the phrasal verb come as well.
        senses = self._senses(lemma, part) if part else []
        senses = senses or [sense for other in PARTS for sense in self._senses(lemma, other)]
        senses += self.phrasal_senses(lemma, particle)
        pointers, words = [], []
        for sense in senses:
            head, _, gloss = self._line(sense).partition(b" | ")
            pointers += _POINTER.findall(head)
            fields = 2 * int(head[14:16], 16)
            words += head[17:].split(b" ", fields)[:fields:2]
            words.append(gloss.partition(b'"')[0])  # Examples follow, in quotes.
        derived, broader, similar, opposite = (
            tuple(target for symbol, target in pointers if symbol in link) for link in _LINKS
        )
        definitions = b" ".join([b"", *words, b""]).translate(_LETTERS_ONLY).decode()
        return Entry(frozenset(senses), derived, frozenset(broader), similar, opposite, definitions)

    def _senses(self, lemma: str, part: str) -> list[bytes]:
        lines, key = self._index[part], f"{lemma} {part} ".encode(errors="replace")
        at = bisect_left(lines, key)
        if at == len(lines) or not lines[at].startswith(key):
            return []
        fields = lines[at].split()
        return [offset + key[-3:-1] for offset in fields[-int(fields[2]) :]]

    def _line(self, synset: bytes) -> bytes:
        data, start = self._data[synset[-1]], int(synset[:8])
        if not data.startswith(synset[:8], start):
            raise AzmatError(f"{self.folder}: WordNet's index does not fit its data files")
        return data[start : data.find(b"\n", start)]
