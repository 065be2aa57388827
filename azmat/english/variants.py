"""Spellings that only the other sentence of a pair can settle.

"1/4" may be a date and "cheque" is not every "check", so alone they stay as written. Beside
"0.25" or "check" they say the same thing, and are given the same spelling.
"""

import re
from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import lru_cache

from azmat.english import numbers, spelling
from azmat.english.rewriting import Match

_METRIC: dict[str, Fraction | int] = {
    "": 1,
    "kilo": 1000,
    "centi": Fraction(1, 100),
    "milli": Fraction(1, 1000),
}
_METRIC_UNITS = ("meter", "gram", "liter")
_TIMES = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_UNITS: dict[str, tuple[str, Fraction | int]] = {
    **{prefix + unit: (unit, size) for prefix, size in _METRIC.items() for unit in _METRIC_UNITS},
    **{unit: ("second", size) for unit, size in _TIMES.items()},
    "m": ("meter", 1),
}
_PARTS = {"half": 2, "third": 3, "quarter": 4}
_COUNT = r"[0-9]{1,9}"
_VALUE = re.compile(
    rf"""{numbers.START}(?<![$£€])(?:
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
    for match in numbers.UNSETTLED.finditer(text):
        yield from ((digits, WORDS, match[0]) for digits in numbers.readings(match[0]))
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
        if is_ordinal and not numbers.ENDS_PHRASE.match(text, match.end()):
            return None
        value, rank = count("count") / (_PARTS.get(part) or int(part[:-2])), WORDS
    unit, size = _UNITS.get(match["unit"], ("", _SCALES.get(match["scale"], 1)))
    # "100% of voters" is not "1 voter", nor is "5/5".
    is_share = match["scale"] == "%" or rank == WORDS or (rank == FRACTION and value == 1)
    is_whole_share = is_share and not unit and (value * size).denominator == 1
    return None if is_whole_share else ((value * size, unit), rank)
