"""Keep the control codes in a file's name or content from reaching the terminal."""

import re
from typing import Any, TextIO

from azmat.errors import printable

_BAR_MOVES_UP = re.compile(r"(\x1b\[A)+")


class Escaping:
    """A stream that shows control codes as text, except those that redraw a progress bar."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(text if _BAR_MOVES_UP.fullmatch(text) else printable(text, "\n\r\t"))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
