"""Rules that write a number in plain digits: "two million" and "2,000,000" as "2000000"."""

import re
from decimal import Decimal

from text_to_num import alpha2digit, text2num

from azmat.english.rewriting import Match, Rule

# These only find a number's words. Reading them is text2num's job.
_SCALE = "(?:hundred|thousand|[mb]illion|trillion)"
_CARDINAL = (
    "(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    f"|(?:twen|thir|four|for|fif|six|seven|eigh|nine)(?:teen|ty)|{_SCALE})"
)
_ORDINAL = rf"(?:first|second|third|(?:{_CARDINAL}|fif|eigh|nin|twelf|\w{{3,5}}tie)th)"
_WORDS = rf"{_CARDINAL}(?:(?:[ -]|(?<=[dn]) and | point ){_CARDINAL}\b)*"
_CUE = rf"(?i)\b(?:{_CARDINAL}|{_ORDINAL})s?\b"
START = r"(?<![\w/:.,])"
_DIGITS = r"[0-9]{1,15}(?:\.[0-9]{1,9})?"
_SHORT_SCALES = {"k": "thousand", "m": "million", "b": "billion", "t": "trillion"}
_EARLY = {"1st": "first", "2nd": "second", "3rd": "third"}


def _written(value: Decimal) -> str:
    return f"{value.normalize():f}"


def _scale(words: str) -> int:
    words = words.lower()
    if words.endswith("trillion"):  # which text2num lacks
        return 1000 * _scale(words.replace("trillion", "billion"))
    return 12 if words == "dozen" else text2num(words, "en")


def _scaled(match: Match) -> str:
    lead = match[1].lower()
    value = Decimal({"a": "1", "one": "1", "half a": "0.5"}.get(lead, lead))
    return _written(value * _scale(match[2]))


def _range(match: Match) -> str:
    """In "2-3 million" the scale belongs to both ends."""
    low, high, scale = match.groups()
    return f"{low} {scale} to {high}" if Decimal(low) < Decimal(high) else match[0]


def _short_scaled(match: Match) -> str:
    return _written(Decimal(match[1]) * _scale(_SHORT_SCALES[match[2].strip()[0].lower()]))


def _cardinal(words: str) -> str:
    """Words that make no single number stay, as in "nineteen eighty" or "several hundred"."""
    if re.match(_SCALE, words, re.IGNORECASE):
        return words
    if scaled := re.fullmatch(r"(?i)(.+ point .+?) ([mb]illion|trillion)|(.+) (trillion)", words):
        lead, scale = filter(None, scaled.groups())
        return f"{alpha2digit(lead, 'en', 0)} {scale}"
    digits = alpha2digit(words, "en", 0)
    if re.fullmatch(_DIGITS, digits):
        return digits
    for joint in (" and ", " point "):  # "between two hundred and three hundred"
        if joint in words:
            return joint.join(map(_cardinal, words.split(joint)))
    return words


def _number(match: Match) -> str:
    if match[0].lower() == "one":  # as often a pronoun
        return match[0]
    return _cardinal(re.sub(r"(?i)^a ", "one ", match[0]))


def _ordinal(match: Match) -> str:
    if re.match(rf"(?i){_SCALE}\b", match[0]):
        return match[0]
    digits = alpha2digit(match[0], "en", 0)
    is_duration = match[0].lower().endswith(" second")  # "a thirty second wait"
    is_ordinal = re.fullmatch(r"\d+\w\w", digits) and digits not in _EARLY and not is_duration
    return digits if is_ordinal else match[0]


def _fraction(match: Match) -> str:
    parts = re.fullmatch(r"(\d+)\D+(\d+)\D+", alpha2digit(f"{match[1]}, {match[2]}", "en", 0))
    is_plural = match[0].lower().endswith("s")
    if parts and int(parts[1]) < int(parts[2]) <= 10 and is_plural == (parts[1] != "1"):
        return f"{parts[1]}/{parts[2]}"
    return match[0]


def _decimal(match: Match) -> str:
    """After a name, as in "Python 3.10", the last zero counts."""
    before = match.string[: match.start()]
    is_version = re.search(r"(?:\b[a-z]*[A-Z]\w*|version|release|section|chapter) $", before)
    return match[0] if is_version else _written(Decimal(match[0]))


RULES = (
    Rule("^000", rf"{START}[1-9]\d{{0,2}}(?: \d{{3}})* 000\b", lambda m: m[0].replace(" ", "")),
    Rule(
        r"\d,\d{3}", rf"{START}[1-9]\d{{0,2}}(?:,\d{{3}})+(?!,?\d)", lambda m: m[0].replace(",", "")
    ),
    Rule(_CUE, rf"(?i)\b({_CARDINAL})[ -]((?!first|second){_ORDINAL})s?\b", _fraction),
    Rule(_CUE, rf"(?i)\b(?:{_WORDS}(?:[ -]| and ))?{_ORDINAL}\b", _ordinal),
    Rule(
        _CUE,
        rf"(?i)\b(?:(?<!half )a (?=(?!trillion){_SCALE}\b))?{_WORDS}\b",
        _number,
    ),
    Rule(f"(?i){_SCALE}", rf"{START}({_DIGITS})(?:-| to )({_DIGITS})(?= ({_SCALE})\b)", _range),
    Rule(
        f"(?i){_SCALE}|dozen",
        rf"(?i){START}({_DIGITS}|half a|a|one)[ -](hundred thousand|{_SCALE}|dozen)\b",
        _scaled,
    ),
    Rule(r"\dk\b", rf"{START}(?!401k)({_DIGITS})(k)\b", _short_scaled),
    Rule(r"[$£€]\d", rf"(?i)(?<=[$£€])({_DIGITS})(k|m|b| ?[mbt]l?n)\b", _short_scaled),
    Rule(r"(?i)(?<![a-z])[mb]l?n\b", rf"(?i){START}({_DIGITS}) ?(bl?n|mln)\b", _short_scaled),
    Rule(
        r"\.\d",
        rf"{START}(?:(?:0|[1-9][0-9]{{0,14}})\.[0-9]{{0,8}}0|(?<!\S)\.[0-9]{{1,9}})(?!\.?\w)",
        _decimal,
    ),
    Rule(r"(?i)1st|2nd|3rd", rf"(?i){START}(?:1st|2nd|3rd)\b", lambda m: _EARLY[m[0].lower()]),
    Rule(
        "(?i)^(?:minus|negative)$", r"(?i)(?<!\d )(?<!or )(?<!a )\b(?:minus|negative) (?=\d)", "-"
    ),
    Rule("(?i)^minus$", r"(?i)(?<=\d )minus(?= \d)", "−"),
)
