"""Rules that remove what copying leaves in a text: HTML, BBCode, Markdown and items' numbers."""

import html.entities
import re

from azmat.english.rewriting import Match, Rule
from azmat.text import normalise

_BLOCKS = re.compile("p|br|hr|div|li|[ou]l|h[1-6]|t[dhr]|table|blockquote|quote|img|body|html")
_ATTRIBUTE = r"""\s[\w:-]+(?:=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))?"""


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
    is_plainly_html = tag[0] == "<" and (
        tag.endswith("/>") or "=" in tag or (is_block and " " not in tag)
    )
    if is_paired or is_plainly_html:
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
ITEM_NUMBERS = (
    Rule(r"[\d.)\]•◦▪‣·*–-]", rf"^(?:{_ITEM})(?=[\"']?[^\W\d_][\w' ])(?!(?i:because|since)\b)", ""),
)
