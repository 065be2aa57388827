"""Spellings that only the other sentence of a pair can settle.

"1/4" may be a date and "cheque" is not every "check", so alone they stay as written. Beside
"0.25" or "check" they say the same thing, and are given the same spelling. A typo is a rare string
that no dictionary has, one edit from a common word. That word must be in the other sentence, or
"demining" would be read as "defining".
"""

import re
from collections.abc import Hashable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import chain, product
from typing import Any

from rapidfuzz.distance import OSA

from azmat.english import quantities, spelling
from azmat.english.frequency import frequency, is_foreign
from azmat.english.normalisation import has_markup, normalise_english
from azmat.english.rewriting import Match
from azmat.english.wordnet import WordNet

_PREFIXES = {"": 1, "kilo": 1000, "centi": Fraction(1, 100), "milli": Fraction(1, 1000)}
_METRIC = product(_PREFIXES.items(), ("meter", "gram", "liter"))
_TIMES = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_UNITS: dict[str, Any] = {prefix + unit: (unit, size) for (prefix, size), unit in _METRIC}
_UNITS |= {unit: ("second", size) for unit, size in _TIMES.items()} | {"m": ("meter", 1)}
_PARTS = {"half": 2, "third": 3, "quarter": 4}
_COUNT = r"[0-9]{1,9}"
_VALUE = re.compile(
    rf"""{quantities.START}(?<![$£€])(?:
        (?:(?P<whole>{_COUNT})(?:[ -]|\ and\ ))?(?P<above>{_COUNT})/(?P<below>[1-9][0-9]{{0,3}})
      | (?P<some>[Oo]ne|{_COUNT})\ (?:in|out\ of)\ (?P<all>[1-9][0-9]{{0,8}})
      | (?:(?P<count>[Aa]|[Oo]ne|[1-9])[ -]|(?=[Hh]alf))
        (?P<part>[Hh]alf|third|quarter|(?:[4-9]|10|100)th)s?(?:(?:\ of)?\ an?\b)?
      | (?P<decimal>{_COUNT}(?:\.{_COUNT})?|(?:[Oo]ne|[Aa]n?)(?=\ (?:{"|".join(_UNITS)})\b))
    )(?:(?P<scale>[%kK])|\ (?P<unit>{"|".join(_UNITS)})s?\b)?(?![\w/%]|[-:.,]\d)""",
    re.VERBOSE,
)
_SCALES: dict[str, Fraction | int] = {"%": Fraction(1, 100), "k": 1000, "K": 1000}
_NOT_A_SHARE = re.compile(r"(?i)\b(?:the|first|second|other|last|on|due|dated|until|since) $")
_NOT_BEFORE = re.compile(r"-| (?:past|time|brother|sister|to \d)")
# The lower a spelling's rank, the plainer it is. A pair takes the plainest of its spellings.
PLAIN, MARKED, FRACTION, WORDS = range(4)

# Shares of running text. Favourite misspellings such as "recieve" are nearly as frequent as RARE.
STRANGE, RARE, COMMON = 1e-7, 2e-6, 1e-6
# How many times as frequent as its misspelling a word must be.
RATIO = 30
SHORTEST = 3
_WORD = re.compile(r"(?<![\w'@#/.-])[A-Za-z]+(?![\w'@/-]|\.\w)")


def variants(text: str) -> list[str]:
    """The phrases of a normalised text that another sentence may respell."""
    return [phrase for found in _spellings(text).values() for rank, phrase in found if rank > PLAIN]


def respellings(text: str, other: str) -> dict[str, str]:
    """The phrases of ``text`` that ``other`` spells more plainly, and how."""
    ours, theirs = _spellings(text), _spellings(other)
    found = {}
    for meaning in sorted(ours.keys() & theirs.keys(), key=str):
        plainest = min(theirs[meaning])
        shared = {phrase.capitalize() for _, phrase in theirs[meaning] if phrase.isalpha()}
        for rank, phrase in sorted(ours[meaning] - theirs[meaning]):
            is_plainer = rank > PLAIN and plainest < (rank, phrase)
            if is_plainer and phrase.capitalize() not in shared and _may_agree(phrase, plainest[1]):
                found[phrase] = plainest[1]
    return found


def _may_agree(phrase: str, other: str) -> bool:
    """2/4 is 1/2, but a blood pressure of 120/80 is not one of 90/60."""
    ratios = [ratio for ratio in (phrase, other) if re.fullmatch(r"\d+/\d+", ratio)]
    return len(ratios) < 2 or (Fraction(phrase) < 1 and str(Fraction(phrase)) in ratios)


@lru_cache(maxsize=20_000)
def _spellings(text: str) -> dict[Hashable, set[tuple[int, str]]]:
    spellings: dict[Hashable, set[tuple[int, str]]] = {}
    for meaning, rank, phrase in _readings(text):
        spellings.setdefault(meaning, set()).add((rank, phrase))
    return spellings


def _readings(text: str) -> Iterator[tuple[Hashable, int, str]]:
    for match in _VALUE.finditer(text):
        if reading := _value(match):
            yield *reading, match[0]
    for match in quantities.UNSETTLED.finditer(text):
        yield from ((digits, WORDS, match[0]) for digits in quantities.readings(match[0]))
    for digits in re.findall(r"\b(?:\d{4}|\d+2nd|\d+0(?=[ -]second)[ -]second)\b", text):
        yield digits.replace("-", " "), PLAIN, digits
    for word in re.findall(r"^[A-Z][a-z]+\b|\b[a-z]+\b", text):
        if american := spelling.doubtful(word.lower()):
            yield american, PLAIN if american == word.lower() else MARKED, word


def _value(match: Match) -> tuple[Hashable, int] | None:
    def count(name: str) -> Fraction:
        return Fraction(match[name] if (match[name] or "")[:1].isdigit() else 1)

    text = match.string
    if match["decimal"]:
        value, rank = count("decimal"), MARKED if match["scale"] or match["unit"] else PLAIN
    elif _NOT_A_SHARE.search(text[: match.start()]) or _NOT_BEFORE.match(text, match.end()):
        return None  # "the second half", "due on 1/4", "half past", "in 3/4 time"
    elif match["below"]:
        value, rank = int(match["whole"] or 0) + count("above") / count("below"), FRACTION
    elif match["all"]:
        value, rank = count("some") / count("all"), WORDS
    else:
        part = match["part"].lower()
        is_ordinal = part != "half" and match[0].endswith(match["part"])  # "a third man"
        if is_ordinal and not quantities.ENDS_PHRASE.match(text, match.end()):
            return None
        value, rank = count("count") / (_PARTS.get(part) or int(part[:-2])), WORDS
    unit, size = _UNITS.get(match["unit"], ("", _SCALES.get(match["scale"], 1)))
    # "100% of voters" is not "1 voter", nor is "5/5".
    is_share = match["scale"] == "%" or rank == WORDS or (rank == FRACTION and value == 1)
    is_whole_share = is_share and not unit and (value * size).denominator == 1
    return None if is_whole_share else ((value * size, unit), rank)


class Typos:
    """Word vectors know many misspellings, so they are not asked what is a word."""

    def __init__(self, wordnet: WordNet) -> None:
        self._wordnet = wordnet
        self._suspects_in = lru_cache(maxsize=100_000)(self._find_suspects)

    def suspects(self, text: str) -> tuple[str, ...]:
        """What another sentence may respell: possible typos, and ``variants``."""
        own = chain.from_iterable(map(self._suspects_in, text.split()))
        # A capital marks a name, unless it opens the text and the word is all but unseen.
        found = [w for w in own if w.islower() or (text.startswith(w) and frequency(w) <= STRANGE)]
        return (*(() if found and is_foreign(text) else found), *variants(text))

    def _find_suspects(self, piece: str) -> tuple[str, ...]:
        words = (w for w in _WORD.findall(piece) if len(w) >= SHORTEST and w[1:].islower())
        return tuple(w for w in words if frequency(w) < RARE and not self._is_listed(w.lower()))

    def _is_listed(self, word: str) -> bool:
        stem = re.sub("(?:er|est|ly)$", "", word)
        bases = {word, self._wordnet.base_form(word)}
        if len(stem) > 3:
            bases.add(stem)
        return any(self._wordnet.entry(base, "").senses for base in bases)


def corrections(suspects: tuple[str, ...], text: str, other: str) -> dict[str, str]:
    """How ``other`` spells those of the suspects of ``text`` that it has too."""
    if not suspects:
        return {}
    found, spelled_well = respellings(text, other), variants(text)
    for word in suspects:
        lower, theirs = word.lower(), _words_of(other)
        if lower in theirs or word in spelled_well:
            continue
        # The sentence may well hold a short word twice, once misspelled.
        candidates = theirs if len(word) < 5 else theirs - _words_of(text)
        if near := [candidate for candidate in candidates if _is_slip(lower, candidate)]:
            found[word] = spelling.cased_as(word, max(sorted(near), key=frequency))
    return found


@lru_cache(maxsize=2000)
def _words_of(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.lower()))


def _is_slip(typo: str, word: str) -> bool:
    if OSA.distance(typo, word, score_cutoff=1) != 1 or not word.isalpha():
        return False
    if typo[1:] in (word, word[1:]):  # Few slips hit the first letter, and many words rhyme.
        return False
    # Any short string is one edit from some word, so there only swapped letters count.
    if len(typo) < 4 and sorted(typo) != sorted(word):
        return False
    return frequency(word) >= max(COMMON, RATIO * frequency(typo))


def text_notes(text: str, corrections: Mapping[str, str], name: str) -> list[str]:
    """Notes on a text as it was given. ``name`` is what to call it: "the first sentence"."""
    spelled_well = variants(normalise_english(text)) if corrections else []
    typos = {old: new for old, new in corrections.items() if old not in spelled_well}
    notes = [f"read {typo!r} as {word!r} in {name}" for typo, word in typos.items()]
    if has_markup(text):
        notes.append(f"removed markup from {name}")
        text = normalise_english(text)
    if is_foreign(text):
        notes.append(f"{name} does not look like English, so the score means little")
    return notes
