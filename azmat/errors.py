"""The one exception that means "the user can fix this"."""

from collections.abc import Iterable
from difflib import get_close_matches


class AzmatError(ValueError):
    """Bad input or a missing resource. The message names the file, the line and the cause."""


def nearest(name: str, valid: Iterable[str]) -> str:
    """The valid name that is spelled most like ``name``, ignoring case."""
    by_lower = {candidate.lower(): candidate for candidate in valid}
    return by_lower[get_close_matches(name.lower(), by_lower, n=1, cutoff=0)[0]]
