"""Rules that write a date as "January 12, 1980" and a time as "15:00"."""

import re

from dateutil import parser

from azmat.english.numbers import PLURAL
from azmat.english.rewriting import Match, Rule

_NAMES = [names[-1] for names in parser.parserinfo.MONTHS]
# In lower case, "may", "march" and "august" are other words unless a year follows.
_MONTH = (
    rf"(?P<month>{'|'.join(_NAMES)}|(?!may|march|august)(?i:{'|'.join(_NAMES)})"
    r"|(?i:may|march|august)(?=(?: \d\d?\w{0,2})?,? \d{4}))"
)
_DAY = r"(?:(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?|(?P<early>first|second|third))"
_YEAR = r"(?:(?: ?, | |-)(?P<year>[12][0-9]{3}))?"
_START, _END = r"(?<![\w/:.,$£€-])", r"(?![\w/%]|[-:.,]\d)"
_EARLY = {"first": 1, "second": 2, "third": 3}
_ANY_MONTH = f"(?i){'|'.join(_NAMES)}"


def _numeric_date(match: Match) -> str:
    """With the year last, 1/2/1980 is January in America and February in Britain, so it stays."""
    first, second, _ = re.split("[-/.]", match[0])
    if len(first) < 4 and max(int(first), int(second)) <= 12 and int(first) != int(second):
        return match[0]
    try:
        date = parser.parse(match[0])
    except parser.ParserError:
        return match[0]
    return f"{_NAMES[date.month - 1]} {date.day}, {date.year}"


def _named_date(match: Match) -> str:
    day = _EARLY.get(match["early"]) or int(match["day"])
    is_adjective = match["early"] and not match["year"] and " of " not in match[0]
    if not 1 <= day <= 31 or (is_adjective and re.match(r" ?\w", match.string[match.end() :])):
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


RULES = (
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
