"""Rules that remove what copying leaves in a text, and give letters and signs one form each."""

import html.entities
import re
import unicodedata

from ftfy import fixes

from azmat.english.rewriting import Match, Rule
from azmat.text import normalise

_BLOCKS = re.compile("p|br|hr|div|li|[ou]l|h[1-6]|t[dhr]|table|blockquote|quote|img|body|html")
_ATTRIBUTE = r"""\s[\w:-]+(?:=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))?"""

_NOT_ASCII = r"[^\x00-\x7f]"
_CLITIC = r"(?i:t|s|d|m|re|ve|ll|clock)\b"
_OPERATORS = {"!=": "≠", "<=": "≤", ">=": "≥", "*": "×", "/": "÷"}
# A pattern that ignores case takes these for i and s, where str.lower does not.
_LOOKALIKES = {"ı": "i", "İ": "I", "ſ": "s"}
_LONE = r"\b[b-zB-HJ-Z]\b"  # a variable: one letter, which is no word


def _entity(match: Match) -> str:
    name = match[1]
    if name[0] != "#" and name not in html.entities.html5:
        return match[0]
    return normalise(character := html.unescape(f"&{name}")) or " " * character.isspace()


def _tag(match: Match) -> str:
    """Brackets alone make no tag: "List<String>", "x<y and z>w" and "[sic]" are text."""
    tag, name = match[0].lower(), match["name"].lower()
    is_block = _BLOCKS.fullmatch(name)
    is_paired = f"{tag[0]}/{name}{tag[-1]}" in match.string.lower()
    is_plainly_html = tag.endswith("/>") or "=" in tag or (is_block and " " not in tag)
    if is_paired or (tag[0] == "<" and is_plainly_html):
        return " " if is_block else ""
    return match[0]


MARKUP = (
    Rule(r"&.*;", r"&(?:amp;)*((?:\w{2,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});)", _entity),
    Rule("<", r"(?i)<!--.*?-->|<!doctype[^<>]*>|<(script|style)\b[^<>]*>.*?</\1>", " "),
    Rule("(?i)<sup>", r"(?i)(?<=\d)<sup>([-−]?\d+)</sup>", r"^\1"),
    Rule("<", rf"</?(?P<name>[A-Za-z][\w:]*)(?:{_ATTRIBUTE})*\s?/?>", _tag),
    Rule(r"\[/", r"\[/?(?P<name>[A-Za-z]+)(?:=[^\[\]]*)?\]", _tag),
    Rule(r"\]\(", r"\[(?=[^\[\]]+\]\((?:https?:|/))|\]\((?:https?:|/)[^\s()]*\)", ""),
    Rule(r"\*\*", r"(?<![\w*])\*\*(?=\w)([^*]+)(?<=\S)\*\*(?![\w*])", r"\1"),
)
_NUMBER = r"[0-9]{1,3}(?:\.[0-9]{1,2})*[a-z]?"
_LABEL = rf"(?:(?i:q|item |question )|#)?{_NUMBER}|[a-z]|[ivx]{{2,4}}"
_ITEM = (
    rf"(?:{_LABEL})\) ?|[(\[](?:{_LABEL})[)\]] ?"
    rf"|(?![a-z]+\. [a-z])(?:{_LABEL})\.(?: |(?=[A-Z][a-z ]))"
    rf"|(?i:q|item |question ){_NUMBER}(?::| [-–—]) |[•◦▪‣·] ?|[-–*] (?=[A-Z])"
    # A bare number is an item's only before a word that it cannot be counting.
    rf"|Q?{_NUMBER}(?::| [-–—])? (?=(?:I|My|Do|Did|Have|How|What) [a-z])"
)
# "12. Because 3 times 4 is 12" opens with an answer.
_ITEM_NUMBER = rf"^(?:{_ITEM})(?=[\"']?[^\W\d_][\w' ])(?!(?i:because|since)\b)"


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


LETTERS = Rule(_NOT_ASCII, _NOT_ASCII, _character)
RULES = (
    Rule(r"[\d.)\]•◦▪‣·*–-]", _ITEM_NUMBER, ""),
    Rule("[´`′]", rf"(?<=\w)[´`′](?={_CLITIC})", "'"),
    # A tokenizer would cut these signs up, or they would pass for punctuation.
    Rule("^&$", r"(?<= )&(?= )", "and"),
    Rule("[!<>]=", r"(?<=[\w)]) ?[!<>]= ?(?=[\w(\"'-])", _operator),
    Rule(r"\*", r"(?<=[\w)]) \* (?=[\w(])|(?<=[\d)])\*(?=[\d(])|(?<=\b\w)\*(?=\w\b)", _operator),
    Rule("^/$", r"(?<=\d) / (?=\d)|(?<=\b[a-z]) / (?=[a-z]\b)", _operator),
    Rule("^[-–]$", rf"(?<!\d)(\d{{1,3}}) [-–] (?=(\d+))|(?<=\b[a-z]) [-–] (?={_LONE})", _minus),
    Rule("#", r"(?<=\b[A-Ga-gJ])#(?!\w)", "♯"),
    Rule("[–−‐‑‒]", r"(?<![^\s(=])(?<!\d )[–−‐‑‒](?=[$£€.]?\d)|(?<=\w)[–‐‑‒](?=\w)", "-"),
)
