"""Rules that write a unit one way: "330ml" as "330 milliliters", "5 dollars" as "$5"."""

import re

from azmat.english.numbers import ENDS_PHRASE, PLURAL, START
from azmat.english.rewriting import SPELLINGS, Match, Rule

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


RULES = (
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
