"""Lines of text from a file or standard input, however it was saved and whatever the locale."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from azmat.errors import AzmatError

_HEAD = 256
# UTF-32's little-endian mark starts with UTF-16's, so the order matters.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_UNDECODED = re.compile("[\udc80-\udcff]")
# What other code pages, and damaged UTF-8, look like when they are read as Windows-1252.
_GARBLED = re.compile(
    "\ufffd|[a-z][À-ÖØ-ÞŠŒŽŸ]|[A-Za-z][‚ƒ„ˆ‰‹˜¤]|[a-z][†‡¡¢][a-z]|[ƒˆ˜]|[À-ÖØ-öø-ÿ]{4}|â€|Ã[¡-¿]"
)


def display_name(path: Path | str) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_lines(
    path: Path | str, encoding: str | None = None, keep_ends: bool = False
) -> Iterator[str]:
    """Stream the lines of a file, or of standard input for "-". Only LF, CRLF and CR end one."""
    with open_bytes(path) as (head, stream):
        for line in decode_lines(head, stream, display_name(path), encoding):
            yield line if keep_ends else line.rstrip("\r\n")


@contextmanager
def open_bytes(path: Path | str) -> Iterator[tuple[bytes, BinaryIO]]:
    """The first bytes, and a stream that still starts with them. Gzip is unpacked."""
    with ExitStack() as stack:
        try:
            raw = (
                sys.stdin.buffer if str(path) == "-" else stack.enter_context(Path(path).open("rb"))
            )
        except FileNotFoundError:
            raise AzmatError(f"{path}: no such file") from None
        except IsADirectoryError:
            raise AzmatError(f"{path}: is a folder; name a file in it") from None
        head, stream = _look_ahead(raw)
        if head.startswith(b"\x1f\x8b"):
            with _unpacking(display_name(path)):
                head, stream = _look_ahead(stack.enter_context(gzip.GzipFile(fileobj=stream)))
        yield head, stream


def decode_lines(head: bytes, stream: BinaryIO, name: str, encoding: str | None) -> Iterator[str]:
    """Lines with their ends. Without a mark or ``encoding``: UTF-8, or else Windows-1252."""
    declared = _declared_encoding(head, encoding)
    text = io.TextIOWrapper(stream, declared or "utf-8", "surrogateescape", newline="")
    number = 0
    try:
        with _unpacking(name):
            for number, line in enumerate(text, 1):
                if "\0" in line:
                    raise AzmatError(f"{name}, line {number}: not text (it holds a zero byte)")
                if not line.isascii():
                    if _UNDECODED.search(line):
                        line = _windows_line(line, f"{name}, line {number}", declared)
                    # Files joined with `cat` keep a mark at the start of each part.
                    line = line.lstrip("\ufeff")
                yield line
    except UnicodeError:
        raise AzmatError(
            f"{name}: not valid {declared} after line {number}; it may be cut short"
        ) from None


def _declared_encoding(head: bytes, encoding: str | None) -> str | None:
    if encoding:
        try:
            "".encode(encoding)
        except LookupError:
            raise AzmatError(
                f"unknown encoding {encoding!r}; try utf-8, cp1252 or mac-roman"
            ) from None
        return encoding
    for mark, marked in _MARKS.items():
        if head.startswith(mark):
            return marked
    # In unmarked UTF-16, every other byte of English text is zero.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 > 4 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _windows_line(line: str, place: str, declared: str | None) -> str:
    if declared:
        raise AzmatError(f"{place}: not valid {declared}")
    line = line.encode("utf-8", "surrogateescape").decode("cp1252", "replace")
    if garbled := _GARBLED.search(line):
        near = line[max(0, garbled.start() - 10) : garbled.end() + 10].strip()
        raise AzmatError(
            f"{place}: the encoding is not UTF-8, and as Windows-1252 it reads {near!r}. "
            "Save the file as UTF-8, or name its encoding (--encoding)."
        )
    return line


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise AzmatError(f"{name}: damaged gzip file ({error})") from None


def _look_ahead(stream: Any) -> tuple[bytes, BinaryIO]:
    head = stream.read(_HEAD)
    return head, io.BufferedReader(_Replayed(head, stream))


class _Replayed(io.RawIOBase):
    """Bytes already read, then the rest: a pipe cannot be rewound."""

    def __init__(self, head: bytes, rest: io.BufferedIOBase) -> None:
        self._head, self._rest = head, rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head[: len(buffer)] or self._rest.read1(len(buffer))
        self._head = self._head[len(data) :]
        buffer[: len(data)] = data
        return len(data)
