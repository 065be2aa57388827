"""The one exception that means "the user can fix this", and what its messages are made with."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

# Control characters, the marks that reorder a line, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class AzmatError(ValueError):
    """Bad input or a missing resource. The message names the file, the line and the cause."""


def nearest(name: str, valid: Iterable[str]) -> str:
    """The valid name that is spelled most like ``name``, ignoring case."""
    by_lower = {candidate.lower(): candidate for candidate in valid}
    return by_lower[get_close_matches(name.lower(), by_lower, n=1, cutoff=0)[0]]


def printable(text: str) -> str:
    r"""``text`` on one line, with each control character spelled out, as in ``\x1b``."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
