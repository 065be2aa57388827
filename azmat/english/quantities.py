"""Rules that write a quantity one way: "2000000", "January 12, 1980", "15:00", "5 liters"."""

import re
from decimal import Decimal

from dateutil import parser
from text_to_num import alpha2digit, text2num

from azmat.english.rewriting import SPELLINGS, Match, Rule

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

_MONTHS = [names[-1] for names in parser.parserinfo.MONTHS]
# In lower case, "may", "march" and "august" are other words unless a year follows.
_MONTH = (
    rf"(?P<month>{'|'.join(_MONTHS)}|(?!may|march|august)(?i:{'|'.join(_MONTHS)})"
    r"|(?i:may|march|august)(?=(?: \d\d?\w{0,2})?,? \d{4}))"
)
_DAY = r"(?:(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?|(?P<early>first|second|third))"
_YEAR = r"(?:(?: ?, | |-)(?P<year>[12][0-9]{3}))?"
_START, _END = r"(?<![\w/:.,$£€-])", r"(?![\w/%]|[-:.,]\d)"
_DAYS = {"first": 1, "second": 2, "third": 3}
_ANY_MONTH = f"(?i){'|'.join(_MONTHS)}"

_TABLES = *SPELLINGS["units"].items(), *SPELLINGS["caseless_units"].items()
_NAMES = {symbol: name for name, symbols in _TABLES for symbol in symbols.split()}
_CASELESS = frozenset(" ".join(SPELLINGS["caseless_units"].values()).split())
_IN_RATES = {"m": "meters", "s": "seconds"}
# Before a noun these are as often something else: "3 HR managers", "a 5g phone".
_DOUBTFUL = re.compile(r"\d+ (?:CM|MG|ML|FT|HR|MIN|SEC|LB)|\d+ ?MM|[2-6]g")
_LABELS = "room|seat|flat|apartment|gate|platform|runway|fig|figure|table|question|section"
_CAPITALS = ("CM", "MM", "MG", "ML", "FT", "HR", "MIN", "SEC", "LB")
_AMOUNT = rf"{START}(?<![$£€])([0-9]+(?:[./][0-9]+)?|[Oo]ne(?= ))"
_SYMBOL = rf"(?i:{'|'.join(sorted(_NAMES, key=len, reverse=True))}|m(?=/))"
_CURRENCIES = {"dollar": "$", "usd": "$", "euro": "€", "eur": "€", "gbp": "£"}
_CURRENCY = "|".join(_CURRENCIES)


def readings(words: str) -> list[str]:
    """What an ``UNSETTLED`` phrase may be in digits."""
    if words.lower().endswith("second"):
        return [_digits(words), f"{_digits(words[:-7])} second"]
    return [_digits(words).replace(" ", "")]


def _digits(words: str) -> str:
    if words.lower().endswith("sixtieth"):  # which text2num lacks
        return _digits(words[:-4] + "y") + "th"
    return alpha2digit(words, "en", 0)


def _without_separators(match: Match) -> str:
    return re.sub("[ ,]", "", match[0])


def _before(match: Match) -> str:
    return match.string[max(match.start() - 40, 0) : match.start()]


def _after(match: Match) -> str:
    return match.string[match.end() :]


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
    is_timed = re.match(r"(?i)[ -]second\b", _after(match)) and re.search(rf"(?i){_TENS}$", words)
    is_unsettled = is_timed and not re.search(r"(?i)\b(?:an?|every) $", _before(match))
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
    is_cued = re.search(r"\b(?:at|until) $", _before(match))
    is_cued = is_cued or re.match(r"(?i) [ap]\.?m\b", _after(match))
    is_time = is_cued and re.fullmatch(r"[12]?\d\.[0-5]0", match[0])
    is_kept = match[0][0] not in "0." and (is_time or re.search(label, _before(match)))
    return match[0] if is_kept else _written(Decimal(match[0]))


def _negative(match: Match) -> str:
    """Not in "tested negative 3 times", nor in "the price minus 5"."""
    opens = r"(?i)(?:^|[=(:,] ?|\b(?:is|was|are|were|be|equals|of|to|at|by|from|and|than|about) )$"
    is_count = re.match(r"\d+ (?:time|hour|day|week|month|year)s\b", _after(match))
    return "-" if re.search(opens, _before(match)) and not is_count else match[0]


_NUMBERS = (
    Rule("^000", rf"{START}[1-9]\d{{0,2}}(?: \d{{3}})* 000\b", _without_separators),
    Rule(r"\d,\d{3}", rf"{START}[1-9]\d{{0,2}}(?:,\d{{3}})+(?!,?\d)", _without_separators),
    Rule(_CUE, rf"(?i)\b({_CARDINAL})[ -]((?!first|second){_ORDINAL})s?\b", _fraction),
    Rule(_CUE, rf"(?i)\b(?:{_WORDS}(?:[ -]| and ))?{_ORDINAL}\b", _ordinal),
    Rule(_CUE, rf"(?i)\b(?:(?<!half )a (?=(?!trillion){_SCALE}\b))?{_WORDS}\b", _number),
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


def _numeric_date(match: Match) -> str:
    """With the year last, 1/2/1980 is January in America and February in Britain, so it stays."""
    first, second, _ = re.split("[-/.]", match[0])
    if len(first) < 4 and max(int(first), int(second)) <= 12 and int(first) != int(second):
        return match[0]
    try:
        date = parser.parse(match[0])
    except parser.ParserError:
        return match[0]
    return f"{_MONTHS[date.month - 1]} {date.day}, {date.year}"


def _named_date(match: Match) -> str:
    day = _DAYS.get(match["early"]) or int(match["day"])
    is_adjective = match["early"] and not match["year"] and " of " not in match[0]
    if not 1 <= day <= 31 or (is_adjective and re.match(r" ?\w", _after(match))):
        return match[0]  # "the first May election"
    return f"{match['month'].capitalize()} {day}" + (f", {match['year']}" if match["year"] else "")


def _time(match: Match) -> str:
    if re.fullmatch(r"\d+ [AP]M", match[0]) and PLURAL.match(match.string, match.end()):
        return match[0]  # "2 PM candidates"
    clock = f"{match[1]}:{match[2] or '00'}"
    try:
        time = parser.parse(f"{clock} {match[3]}m" if match[3] else clock)
    except parser.ParserError:
        return match[0]
    return f"{time.hour}:{time.minute:02}"


_DATES = (
    Rule(r"\dT\d", r"(?<=\d{4}-\d\d-\d\d)T(?=\d\d:)", " at "),
    Rule(r"\bnoon", r"(?<=\bat )noon\b", "12:00"),
    Rule("midnight", r"(?<=\bat )midnight\b", "0:00"),
    Rule(
        r"\d[-/.]\d+[-/.]\d",
        rf"(?a){_START}(?:[12]\d{{3}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2[12]\d{{3}}){_END}",
        _numeric_date,
    ),
    Rule(
        _ANY_MONTH,
        rf"{_START}(?:the (?=\w+ of ))?{_DAY}(?: of | |-){_MONTH}{_YEAR}{_END}(?! \d\d?\b)",
        _named_date,
    ),
    Rule(_ANY_MONTH, rf"\b{_MONTH} (?:the )?{_DAY}{_YEAR}{_END}", _named_date),
    Rule(
        r"(?i)(?<![a-z])[ap]\.?m\b|o'clock",
        rf"(?ia){_START}(\d\d?)(?:[:.](\d\d))? ?(?:([ap])(?:m\b|\.m\b(?:\.(?!$))?)|o'clock)",
        _time,
    ),
    Rule(r"0\d:", rf"{_START}0(?=\d:\d\d)(\d)", r"\1"),
)


def _name(symbol: str) -> str | None:
    lower = symbol.lower()
    return _NAMES.get(lower if lower in _CASELESS or symbol in _CAPITALS else symbol)


def _singular(name: str) -> str:
    return re.sub(r"(?<!Celsiu)s\b", "", name).replace("feet", "foot")


def _amount(match: Match) -> str:
    return "1" if match[1].isalpha() else match[1]


def _is_something_else(match: Match) -> bool:
    text, end = match.string, match.end()
    if len(match[2]) == 1:  # a term, as in "2l + 2w", or an address, as in "10 W 42nd Street"
        is_term = re.search(r"[=+−×÷] ?$", text[: match.start()]) and " " not in match[0]
        is_address = match[2] in "WV" and re.match(r"\.? [A-Z\d]", text[end:])
        is_label = re.search(rf"(?i)\b(?:{_LABELS})\.? $", text[: match.start()])
        if is_term or is_address or is_label or re.match(r" ?[=+−×÷]", text[end:]):
            return True
    is_model = re.fullmatch(r"(?:19|20)\d\d [A-Z]+", match[0]) and match[2] in _CAPITALS
    is_doubtful = _DOUBTFUL.fullmatch(match[0]) and not text.isupper()
    is_count = match[0].endswith((" TB", " GB")) and PLURAL.match(text, end)  # "20 TB patients"
    return bool(is_model or is_count or (is_doubtful and not ENDS_PHRASE.match(text, end)))


def _measure(match: Match) -> str:
    symbol, per = match[2], match[3]
    names = [_name(part) or (per and _IN_RATES.get(part)) for part in (symbol, per) if part]
    if not all(names):  # "100Mb" is still "100 Mb".
        return match[0] if per or len(symbol) == 1 else f"{match[1]} {symbol}"
    if _is_something_else(match):
        return match[0]
    unit, *divisor = map(str, names)
    unit = _singular(unit) if _amount(match) == "1" else unit
    return " per ".join([f"{_amount(match)} {unit}", *map(_singular, divisor)])


_UNITS = (
    Rule(
        rf"(?:^|\d-?){_SYMBOL}\b",
        rf"{_AMOUNT}[ -]?({_SYMBOL})(?:/({_SYMBOL}|s))?(?![\w'&^/-]|\.\w)",
        _measure,
    ),
    # "5m" may as well be five million, so here the name gives way to the symbol.
    Rule(r"\dm\b|^meters?\b", rf"{_AMOUNT}(?:m| meters?)\b(?! per)", lambda m: f"{_amount(m)} m"),
    Rule(
        r"(?i)^(?:per|pct\b|%)", rf"{_AMOUNT} (?i:per ?cent\b|pct\b|%)", lambda m: f"{_amount(m)}%"
    ),
    Rule(
        rf"(?i)^(?:{_CURRENCY})",
        rf"{_AMOUNT} (?i:({_CURRENCY})s?)\b",
        lambda match: _CURRENCIES[match[2].lower()] + _amount(match),
    ),
    # Other numbers become digits, but "one" cannot, being a pronoun too. So 1 goes the other way.
    Rule(
        "^1$", r"(?:^|(?<= ))([A-Z]\w* 1|1)(?= [a-z]{2})", lambda m: "one" if m[0] == "1" else m[0]
    ),
)
RULES = *_NUMBERS, *_DATES, *_UNITS
