"""Rules that write a unit one way: "330ml" as "330 milliliters", "5 dollars" as "$5"."""

import re
from functools import cache, lru_cache
from typing import Any

from azmat.english.numbers import START
from azmat.english.rewriting import Match, Rule

# Pint also reads "5 pm" as picometers and "3 ct" as carats, so only everyday units are taken.
_SMALL, _LARGE = ("", "micro", "milli", "centi", "kilo"), ("", "kilo", "mega", "giga", "tera")
_EVERYDAY = {
    *(prefix + unit for prefix in _SMALL for unit in ("meter", "gram", "liter")),
    *(prefix + unit for prefix in _LARGE for unit in ("byte", "hertz", "watt", "watt_hour")),
    *("nanometer", "milliwatt", "volt", "kilovolt", "kilocalorie"),
    *("millisecond", "second", "minute", "hour", "year", "foot", "yard", "mile", "ounce", "pound"),
    *("gallon", "mile_per_hour", "kilometer_per_hour", "degree_Celsius", "degree_Fahrenheit"),
}
_PLURALS = {"foot": "feet"}
_AMOUNT = rf"{START}(?<![$£€])([0-9]+(?:[./][0-9]+)?|[Oo]ne(?= ))"
# Symbols have no vowels, with few exceptions. This spares "2 dogs" the loading of Pint.
_SYMBOL = r"(?i:km/h|°[CF]|[b-df-hj-np-tv-xzµμ]{2,4}|oz|secs?|mins?|mi|gal|yrs?|yds?|kcal)|[glLhWV]"
_CURRENCIES = {"dollar": "$", "usd": "$", "euro": "€", "eur": "€", "gbp": "£"}


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


@lru_cache(maxsize=1000)
def _unit_name(symbol: str) -> str | None:
    symbol = symbol.replace("/", "p")
    lower = symbol.lower()
    for spelling in (symbol, lower, lower.removesuffix("s"), symbol.upper(), symbol.title()):
        if len(spelling) == 1 < len(symbol):
            continue
        for prefix, unit, _ in _registry().parse_unit_name(spelling):
            if prefix + unit in _EVERYDAY:
                return prefix + unit
    return None


def _amount(match: Match) -> str:
    return "1" if match[1].isalpha() else match[1]


def _measure(match: Match) -> str:
    is_ordinal = match[2].lower() in ("st", "nd", "rd", "th")
    is_model = re.fullmatch(r"(?:19|20)\d\d [A-Z]+", match[0])  # "a 2009 MG"
    if is_ordinal or is_model or not (name := _unit_name(match[2])):
        return match[0]
    noun, *rest = name.split("_")
    if _amount(match) != "1" and not noun.endswith("hertz"):
        noun = _PLURALS.get(noun, f"{noun}s")
    return " ".join([_amount(match), noun, *rest])


_CURRENCY = "|".join(_CURRENCIES)
RULES = (
    Rule(
        rf"(?:^|\d-?)(?:{_SYMBOL})\b",
        rf"{_AMOUNT}[ -]?({_SYMBOL})(?![\w'&-]|\.\w)",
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
