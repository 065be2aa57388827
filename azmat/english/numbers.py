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
# What follows a word that describes no noun.
ENDS_PHRASE = re.compile(
    r"$|[^\w -]| (?:[^\w]|(?:of|the|an?|per|in|on|at|to|by|for|from|with|and|or|as|is|was|are|were"
    r"|each|every|once|twice|daily|more|less|long|wide|high|tall|deep|thick|away)\b)"
)
PLURAL = re.compile(r" (?!this|always|unless|across|starts|ends|works)[a-z]{3,}s\b")
_TENS = "(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
# Words that the rules leave, having two readings: "the thirty-second ad", "nineteen eighty".
UNSETTLED = re.compile(
    rf"(?i)\b(?:{_TENS}[ -]second|(?:\w+teen|twenty) (?:ten|eleven|twelve|\w+teen|{_TENS})"
    r"(?:[ -](?:one|two|three|four|five|six|seven|eight|nine))?)\b"
)
_BEFORE_ORDINAL = re.compile(r"(?:\b(?i:the|my|your|his|her|its|our|their)|'s|. [A-Z]\w+) $")
_SHORT_SCALES = {"k": "thousand", "m": "million", "b": "billion", "t": "trillion"}
_EARLY = {"1st": "first", "2nd": "second", "3rd": "third"}


def readings(words: str) -> list[str]:
    """What an ``UNSETTLED`` phrase may be in digits."""
    if words.lower().endswith("second"):
        return [_digits(words), f"{_digits(words[:-7])} second"]
    return [_digits(words).replace(" ", "")]


def _digits(words: str) -> str:
    if words.lower().endswith("sixtieth"):  # which text2num lacks
        return _digits(words[:-4] + "y") + "th"
    return alpha2digit(words, "en", 0)


def _before(match: Match) -> str:
    return match.string[max(match.start() - 40, 0) : match.start()]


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
        return f"{_digits(lead)} {scale}"
    digits = _digits(words)
    if re.fullmatch(_DIGITS, digits):
        return digits
    for joint in (" and ", " point "):  # "between two hundred and three hundred"
        if joint in words:
            return joint.join(map(_cardinal, words.split(joint)))
    return words


def _number(match: Match) -> str:
    words = match[0]
    is_unsettled = re.match(r"(?i)[ -]second\b", match.string[match.end() :]) and (
        re.search(rf"(?i){_TENS}$", words)
        and not re.search(r"(?i)\b(?:an?|every) $", _before(match))
    )
    if words.lower() == "one" or is_unsettled:  # "One" is as often a pronoun.
        return words
    if words.lower().startswith("one point ") and re.search(r"(?i)\bat $", _before(match)):
        return words[:10] + _cardinal(words[10:])
    return _cardinal(re.sub(r"(?i)^a ", "one ", words))


def _ordinal(match: Match) -> str:
    """Not in "a thirty-second wait", nor in "twenty first graders"."""
    words, digits = match[0].lower(), _digits(match[0])
    if re.match(rf"{_SCALE}\b", words) or not re.fullmatch(r"\d+\w\w", digits) or digits in _EARLY:
        return match[0]
    if ENDS_PHRASE.match(match.string, match.end()) or re.search(r" and \S+$", words):
        return digits
    may_count = " " in words and not _BEFORE_ORDINAL.search(_before(match))
    return match[0] if may_count or words.endswith("second") else digits


def _fraction(match: Match) -> str:
    parts = re.fullmatch(r"(\d+)\D+(\d+)\D+", _digits(f"{match[1]}, {match[2]}"))
    is_plural = match[0].lower().endswith("s")
    if not is_plural and " " in match[0] and not ENDS_PHRASE.match(match.string, match.end()):
        return match[0]  # "one third grader"
    if parts and int(parts[1]) < int(parts[2]) <= 10 and is_plural == (parts[1] != "1"):
        return f"{parts[1]}/{parts[2]}"
    return match[0]


def _decimal(match: Match) -> str:
    """The last zero counts in "Python 3.10", "at 9.30" and "9.30 am"."""
    label = r"(?:\b[a-z]*[A-Z]\w*|version|release|section|chapter|figure|table|python) $"
    is_time = re.fullmatch(r"[12]?\d\.[0-5]0", match[0]) and (
        re.search(r"\b(?:at|until) $", _before(match))
        or re.match(r"(?i) [ap]\.?m\b", match.string[match.end() :])
    )
    is_kept = match[0][0] not in "0." and (is_time or re.search(label, _before(match)))
    return match[0] if is_kept else _written(Decimal(match[0]))


def _negative(match: Match) -> str:
    """Not in "tested negative 3 times", nor in "the price minus 5"."""
    opens = r"(?i)(?:^|[=(:,] ?|\b(?:is|was|are|were|be|equals|of|to|at|by|from|and|than|about) )$"
    is_count = re.match(r"\d+ (?:time|hour|day|week|month|year)s\b", match.string[match.end() :])
    return "-" if re.search(opens, _before(match)) and not is_count else match[0]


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
    Rule(
        "half",
        rf"(?i){START}([0-9]{{1,15}}|one)[ -]and[ -]a[ -]half\b",
        lambda match: f"{match[1] if match[1].isdigit() else 1}.5",
    ),
    Rule(f"(?i){_SCALE}", rf"{START}({_DIGITS})(?:-| to )({_DIGITS})(?= ({_SCALE})\b)", _range),
    Rule(
        f"(?i){_SCALE}|dozen",
        rf"(?i){START}({_DIGITS}|half a|a|one)[ -](hundred thousand|{_SCALE}|dozen)\b",
        _scaled,
    ),
    # "4k" may be a screen, "2k" a term and "a 10k" a race.
    Rule(
        r"\dk\b", rf"{START}(?<!\ba )(?!401k|\dk)({_DIGITS})(k)\b(?! ?[=+−×] ?\w\b)", _short_scaled
    ),
    Rule(r"[$£€]\d", rf"(?i)(?<=[$£€])({_DIGITS})(k|m|b| ?[mbt]l?n)\b", _short_scaled),
    Rule(r"(?i)(?<![a-z])[mb]l?n\b", rf"(?i){START}({_DIGITS}) ?(bl?n|mln)\b", _short_scaled),
    Rule(
        r"\.\d",
        rf"{START}(?:(?:0|[1-9][0-9]{{0,14}})\.[0-9]{{0,8}}0|(?<!\S)\.[0-9]{{1,9}})(?!\.?\w)",
        _decimal,
    ),
    Rule(r"(?i)1st|2nd|3rd", rf"(?i){START}(?:1st|2nd|3rd)\b", lambda m: _EARLY[m[0].lower()]),
    Rule("(?i)minus$|negative$", r"(?i)\b(?:minus|negative) (?=\d)", _negative),
    Rule("(?i)^minus$", r"(?i)(?<=\d )minus(?= \d)", "−"),
)
