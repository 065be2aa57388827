"""Rules that give letters, apostrophes and signs one form each."""

import re
import unicodedata

from ftfy import fixes

from azmat.english.rewriting import Match, Rule

_NOT_ASCII = r"[^\x00-\x7f]"
_CLITIC = r"(?i:t|s|d|m|re|ve|ll|clock)\b"
_OPERATORS = {"!=": "≠", "<=": "≤", ">=": "≥", "*": "×", "/": "÷"}
# A pattern that ignores case takes these for i and s, where str.lower does not.
_LOOKALIKES = {"ı": "i", "İ": "I", "ſ": "s"}
_LONE = r"\b[b-zB-HJ-Z]\b"  # a variable: one letter, which is no word


def _character(match: Match) -> str:
    """Only some compatibility forms are unfolded, since 10² is not 102."""
    character = _LOOKALIKES.get(match[0], match[0])
    kind = unicodedata.decomposition(character)
    if kind.startswith("<fraction>"):
        blank = " " * match.string[: match.start()][-1:].isdigit()
        return blank + unicodedata.normalize("NFKC", character).replace("⁄", "/")
    if kind.startswith("<font>") or character in "…℃℉":
        return unicodedata.normalize("NFKC", character).translate(str.maketrans(_LOOKALIKES))
    return fixes.uncurl_quotes(fixes.fix_character_width(fixes.fix_latin_ligatures(character)))


def _operator(match: Match) -> str:
    return f" {_OPERATORS[match[0].strip()]} "


def _minus(match: Match) -> str:
    """Outside a formula, "10 - 20" is a range."""
    is_range = match[1] and float(match[1]) < float(match[2])
    is_formula = re.search("[=+×÷]", match.string)
    return match[0] if is_range and not is_formula else f"{match[1] or ''} − "


LETTERS = (Rule(_NOT_ASCII, _NOT_ASCII, _character),)
APOSTROPHES = (Rule("[´`′]", rf"(?<=\w)[´`′](?={_CLITIC})", "'"),)
# A tokenizer would cut these signs up, or they would pass for punctuation.
SIGNS = (
    Rule("^&$", r"(?<= )&(?= )", "and"),
    Rule("[!<>]=", r"(?<=[\w)]) ?[!<>]= ?(?=[\w(\"'-])", _operator),
    Rule(r"\*", r"(?<=[\w)]) \* (?=[\w(])|(?<=[\d)])\*(?=[\d(])|(?<=\b\w)\*(?=\w\b)", _operator),
    Rule("^/$", r"(?<=\d) / (?=\d)|(?<=\b[a-z]) / (?=[a-z]\b)", _operator),
    Rule("^[-–]$", rf"(?<!\d)(\d{{1,3}}) [-–] (?=(\d+))|(?<=\b[a-z]) [-–] (?={_LONE})", _minus),
    Rule("#", r"(?<=\b[A-Ga-gJ])#(?!\w)", "♯"),
    Rule("[–−‐‑‒]", r"(?<![^\s(=])(?<!\d )[–−‐‑‒](?=[$£€.]?\d)|(?<=\w)[–‐‑‒](?=\w)", "-"),
)
