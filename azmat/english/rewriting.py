"""Rules that rewrite a text, and the record of where each new character came from."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from azmat.files import package_data

ASSETS = ("spellings.toml",)
SPELLINGS = package_data(__file__, ASSETS[0])
Span = tuple[int, int]
Match = re.Match[str]


class Rule:
    """Replaces each match of ``pattern`` by a template, or by what a function makes of it.

    The rule is tried only on a text that has a word, taken from blank to blank, in which ``cue``
    is found. Words recur, so most texts cost one look-up per word.
    """

    def __init__(
        self, cue: str | Callable[[str], object], pattern: str, new: str | Callable[[Match], str]
    ) -> None:
        self.cue = re.compile(cue).search if isinstance(cue, str) else cue
        self.pattern = re.compile(pattern)
        self.new = (lambda match: match.expand(new)) if isinstance(new, str) else new

    def apply(self, text: str) -> str:
        return self.pattern.sub(self.new, text)

    def trace(self, text: str, origins: list[Span]) -> list[Span]:
        """Each character's origin after the rule, given each character's before it."""
        traced: list[Span] = []
        done = 0
        for match in self.pattern.finditer(text):
            (start, end), new = match.span(), self.new(match)
            if new == match[0]:
                continue
            first, blank, rest = new.partition(" ")
            if blank and match[0].startswith(first) and match[0] != first:  # "is" in "isn't"
                start, new = start + len(first), blank + rest
            traced += origins[done:start] + [(origins[start][0], origins[end - 1][1])] * len(new)
            done = end
        return traced + origins[done:]


class Rewriter:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._cued = lru_cache(100_000)(lambda w: [at for at, r in enumerate(rules) if r.cue(w)])

    def steps(self, text: str) -> Iterator[tuple[Rule, str]]:
        """Each rule that changes the text, in order, with the text after it."""
        waiting = self._waiting(text, after=-1)
        while waiting:
            at = waiting.pop()
            if (new := self._rules[at].apply(text)) != text:
                yield self._rules[at], new
                text, waiting = new, self._waiting(new, after=at)

    def _waiting(self, text: str, after: int) -> list[int]:
        cued = set[int]().union(*map(self._cued, text.split()))
        return sorted((at for at in cued if at > after), reverse=True)
