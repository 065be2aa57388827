"""One spelling for whatever can be written in several ways, chosen before a text is parsed."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from azmat.english import characters, dates, numbers, scraped, spelling, units
from azmat.english.rewriting import Rewriter, Rule, Span
from azmat.text import normalise

_TOKEN = re.compile(r"\w+(?:[./]\d+)*%?|\S")
_REWRITER = Rewriter(
    (
        *scraped.MARKUP,
        *characters.LETTERS,
        Rule(".", r"^ +| +$|(?<= ) +", ""),  # the blanks that markup leaves
        *scraped.ITEM_NUMBERS,
        *characters.APOSTROPHES,
        *characters.SIGNS,
        *spelling.RULES,
        *numbers.RULES,
        *dates.RULES,
        *units.RULES,
    )
)


def normalise_english(text: str, corrections: Mapping[str, str] | None = None) -> str:
    """The text, normalised and in its canonical spelling. It is empty only if the text is.

    ``corrections``, as from ``azmat.english.typos``, replace phrases of the result.
    """
    text = normalise(text)
    steps = _steps(text, corrections)
    return steps[-1][1] if steps else text


def has_markup(text: str) -> bool:
    """Whether ``normalise_english`` removes tags or entities from the text."""
    may_have = "<" in text or "&" in text or "[" in text or "**" in text
    return may_have and any(rule in scraped.MARKUP for rule, _ in _steps(normalise(text), None))


def source_spans(text: str, parsed: str, words: Iterable[str]) -> list[Span]:
    """For each word that a parser found in ``parsed``, its place in ``text``.

    ``parsed`` is what ``normalise`` or ``normalise_english`` made of the text, with any
    corrections. Words made from one stretch, as those of a date are, share its span. A word that
    the parser respelled gets an empty span.
    """
    current = normalise(text)
    origins = list(_normalised_origins(text, current))
    if parsed != current:
        for rule, new in _steps(current, None):
            origins, current = rule.trace(current, origins), new
    if parsed != current:
        origins = _corrected_origins(current, origins, parsed)
    return _spans(parsed, origins, words)


def verbatim_spans(text: str, words: Iterable[str]) -> list[Span]:
    """The same for words that were found in ``normalise(text)``."""
    return source_spans(text, normalise(text), words)


def _corrected_origins(text: str, origins: list[Span], corrected: str) -> list[Span]:
    old, new = (list(_TOKEN.finditer(version)) for version in (text, corrected))
    matcher = SequenceMatcher(
        None, *([token[0] for token in tokens] for tokens in (old, new)), False
    )
    traced = [(0, 0)] * len(corrected)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        for offset, token in enumerate(new[new_start:new_end]):
            is_paired = end - start == new_end - new_start
            first, last = (start + offset,) * 2 if is_paired else (min(start, end - 1), end - 1)
            sources = origins[old[max(first, 0)].start() : old[max(last, 0)].end()]
            whole = [(sources[0][0], sources[-1][1])] * len(token[0])
            traced[token.start() : token.end()] = sources if kind == "equal" else whole
    return traced


def _spans(current: str, origins: list[Span], words: Iterable[str]) -> list[Span]:
    spans: list[Span] = []
    done = lost = 0
    for word in words:
        start = current.find(word, done)
        # Further on, it would be another occurrence of the word.
        is_next = start >= 0 and len(current[done:start].split()) <= lost
        if word and is_next:
            done = start + len(word)
            spans.append((origins[start][0], origins[done - 1][1]))
        else:
            end = spans[-1][1] if spans else 0
            spans.append((end, end))
            lost += 1
    return spans


def _steps(text: str, corrections: Mapping[str, str] | None) -> list[tuple[Rule, str]]:
    steps = list(_REWRITER.steps(text))
    if steps and not steps[-1][1].strip():  # There was nothing but markup.
        steps = []
    if corrections:
        phrases = "|".join(map(re.escape, sorted(corrections, key=len, reverse=True)))
        whole = rf"(?<![\w/])(?<!\d[.,])(?:{phrases})(?![\w/%]|[.,]\d)"
        rule = Rule(".", whole, lambda match: corrections[match[0]])
        steps.append((rule, rule.apply(steps[-1][1] if steps else text)))
    return steps


def _normalised_origins(text: str, normalised: str) -> Iterator[Span]:
    """Word by word, or an edit could take a blank for the accented letter after it."""
    if text == normalised and text.isascii():
        yield from pairwise(range(len(text) + 1))
        return
    words = ((word.start(), word[0]) for word in re.finditer(r"\S+", text) if normalise(word[0]))
    for number, (start, word) in enumerate(words):
        if number:
            yield start - 1, start
        yield from ((start + first, start + end) for first, end in _word_origins(word))


def _word_origins(text: str) -> Iterator[Span]:
    for edit in Levenshtein.opcodes(text, normalise(text)):
        for offset in range(edit.dest_end - edit.dest_start):
            first = last = min(edit.src_start + offset, max(edit.src_end - 1, 0))
            # An accent that was composed with its letter belongs to it.
            while first and unicodedata.combining(text[first]):
                first -= 1
            while last + 1 < len(text) and unicodedata.combining(text[last + 1]):
                last += 1
            yield first, last + 1
