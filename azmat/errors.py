"""The one exception that means "the user can fix this", and how messages are made safe to show."""

import re
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, TextIO

# Control characters, the marks that reorder a line, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_BAR_MOVES_UP = re.compile(r"(\x1b\[A)+")


class AzmatError(ValueError):
    """Bad input or a missing resource. The message names the file, the line and the cause."""

    def __str__(self) -> str:
        return printable(super().__str__(), keep="\n\t")


def printable(text: str, keep: str = "") -> str:
    r"""``text`` with each control character but those to keep spelled out, as in ``\x1b``."""
    return _UNPRINTABLE.sub(lambda code: code[0] if code[0] in keep else ascii(code[0])[1:-1], text)


def tell(*lines: str) -> None:
    """Say on standard error what was guessed, fetched or left out, if anything."""
    if any(lines):
        print("azmat: " + "\n  ".join(map(printable, lines)), file=sys.stderr, flush=True)


def quoted(text: str) -> str:
    """A cell as a message shows it: short, with control characters escaped."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def nearest(name: str, valid: Iterable[str]) -> str:
    """The valid name that is spelled most like ``name``, ignoring case."""
    by_lower = {candidate.lower(): candidate for candidate in valid}
    return by_lower[get_close_matches(name.lower(), by_lower, n=1, cutoff=0)[0]]


class Escaping:
    """A stream that shows control codes as text, except those that redraw a progress bar."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(text if _BAR_MOVES_UP.fullmatch(text) else printable(text, "\n\r\t"))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
