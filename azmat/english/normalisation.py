"""One spelling for whatever can be written in several ways, chosen before a text is parsed."""

import re
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from itertools import pairwise

from azmat.english import characters, quantities, spelling
from azmat.english.rewriting import Rewriter, Rule, Span
from azmat.text import normalise

# Accents and invisible marks belong to their word.
_TOKEN = re.compile(r"\w(?:[\ufeff\u200b\u2060\xad]*[\w\u0300-\u036f])*(?:[./]\d+)*%?|\S")
_BLANKS = Rule(".", r"^ +| +$|(?<= ) +", "")  # those that markup leaves
_REWRITER = Rewriter(
    (
        *characters.MARKUP,
        characters.LETTERS,
        _BLANKS,
        *characters.RULES,
        *spelling.RULES,
        *quantities.RULES,
    )
)


def normalise_english(text: str, corrections: Mapping[str, str] | None = None) -> str:
    """The text, normalised and in its canonical spelling. It is empty only if the text is.

    ``corrections``, as from ``azmat.english.corrections``, replace phrases of the result.
    """
    text = normalise(text)
    steps = _steps(text, corrections)
    return steps[-1][1] if steps else text


def has_markup(text: str) -> bool:
    """Whether ``normalise_english`` removes tags or entities from the text."""
    may_have = "<" in text or "&" in text or "[" in text or "**" in text
    return may_have and any(rule in characters.MARKUP for rule, _ in _steps(normalise(text), None))


def source_spans(text: str, parsed: str, words: Iterable[str]) -> list[Span]:
    """For each word that a parser found in ``parsed``, its place in ``text``.

    ``parsed`` is what ``normalise`` or ``normalise_english`` made of the text, with any
    corrections. Words made from one stretch, as those of a date are, share its span. A word that
    the parser respelled gets an empty span.
    """
    current = normalise(text)
    origins = _diffed(text, list(pairwise(range(len(text) + 1))), current)
    if parsed != current:
        for rule, new in _steps(current, None):
            origins, current = rule.trace(current, origins), new
    return _spans(parsed, _diffed(current, origins, parsed), words)


def _diffed(text: str, origins: list[Span], edited: str) -> list[Span]:
    """The origins of the characters of ``edited``, from a diff of its tokens with ``text``'s."""
    if edited == text:
        return origins
    old, new = (list(_TOKEN.finditer(version)) for version in (text, edited))
    ours, theirs = ([normalise(token[0]) for token in tokens] for tokens in (old, new))
    edits = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    traced: list[Span] = []
    for _, start, end, new_start, new_end in edits:
        for at, token in enumerate(new[new_start:new_end], start):
            first, last = (at, at) if end - start == new_end - new_start else (start, end - 1)
            if start == end:  # A new token stands with the one before it.
                first = last = max(start - 1, 0)
            sources = origins[old[first].start() : old[last].end()]
            whole = [(sources[0][0], sources[-1][1])] * len(token[0])
            if token.start() > len(traced):  # No stretch starts or ends with a blank.
                traced.append((sources[0][0], traced[-1][1]))
            traced += sources if len(sources) == len(whole) else whole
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
