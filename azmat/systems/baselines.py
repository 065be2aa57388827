"""Word overlap: what any system should beat."""

import re
from math import sqrt

from azmat.english.frequency import uncontracted, word_weights

# Words as a parser cuts them: "don't" is "do" and "n't".
_WORD = re.compile(r"\w+?(?=n['’]t\b)|n['’]t\b|(?<=\w)['’](?:s|d|m|re|ve|ll)\b|\w+")


def token_cosine(a: str, b: str) -> float:
    """The cosine of two texts' sets of whitespace-separated, case-sensitive tokens."""
    first, second = set(a.split()), set(b.split())
    return len(first & second) / sqrt(len(first) * len(second)) if first and second else 0.0


def weighted_overlap(a: str, b: str) -> float:
    """Dice's coefficient of the lower-cased words, with frequent words weighing less."""
    first, second = (set(uncontracted(_WORD.findall(text.casefold()))) for text in (a, b))
    shared, *each = (word_weights(sorted(words)).sum() for words in (first & second, first, second))
    return float(2 * shared / sum(each)) if shared else 0.0


BASELINES = {"token-cosine": token_cosine, "weighted-overlap": weighted_overlap}
