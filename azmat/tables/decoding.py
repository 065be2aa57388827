"""Lines of text from a file or standard input, however it was saved and whatever the locale."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import chardet

from azmat.errors import AzmatError
from azmat.limits import MAX_LINE, MB, check_unpacked
from azmat.tables.problems import tell

_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252"
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_LINES_IN_GZIP = 1_000_000


def display_name(path: Path | str) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_lines(path: Path | str, encoding: str | None = None) -> Iterator[str]:
    """The lines of a file, or of standard input for "-". Only LF, CRLF and CR end one."""
    with open_bytes(path) as (_, stream):
        for line in decode_lines(stream, display_name(path), encoding):
            yield line.rstrip("\r\n")


@contextmanager
def open_bytes(path: Path | str) -> Iterator[tuple[bytes, BinaryIO]]:
    """The first bytes, and a stream that still starts with them. Gzip is unpacked."""
    with ExitStack() as stack:
        try:
            raw: Any = sys.stdin.buffer if str(path) == "-" else Path(path).open("rb")  # noqa: SIM115
        except FileNotFoundError:
            raise AzmatError(f"{path}: no such file") from None
        except IsADirectoryError:
            raise AzmatError(f"{path}: is a folder; name a file in it") from None
        stream = stack.enter_context(io.BufferedReader(raw))
        if stream.peek().startswith(b"\x1f\x8b"):
            stream = stack.enter_context(_unpacked(stream, display_name(path)))
        with _reading(display_name(path)):
            head = stream.peek()
        yield head, stream


class _Watched(io.RawIOBase):
    """A stream whose bytes are counted, and shown to ``watch``, before anything holds them."""

    def __init__(self, stream: Any, watch: Callable[[bytes], None] = lambda _: None) -> None:
        self._stream, self._watch, self.count = stream, watch, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._stream.read1(min(len(buffer), MB))
        self.count += len(block)
        self._watch(block)
        buffer[: len(block)] = block
        return len(block)


def _unpacked(stream: BinaryIO, name: str) -> io.BufferedReader:
    packed, lines = _Watched(stream), 0

    def watch(block: bytes) -> None:
        nonlocal lines
        check_unpacked(name, unpacked.count, packed.count)
        # A row costs hundreds of bytes, however short it is.
        lines += max(block.count(b"\n"), block.count(b"\r"))
        if lines > (limit := max(_LINES_IN_GZIP, packed.count)):
            raise AzmatError(
                f"{name}: unpacks to over {limit:,} lines, the limit for a file of its size"
            )

    unpacked = _Watched(gzip.GzipFile(fileobj=io.BufferedReader(packed)), watch)
    return io.BufferedReader(unpacked)


def _short_lines(stream: BinaryIO, name: str) -> BinaryIO:
    line, length = 1, 0

    def watch(block: bytes) -> None:
        nonlocal line, length
        end = max(block.rfind(b"\n"), block.rfind(b"\r"))
        line += block.count(b"\n")
        length = length + len(block) if end < 0 else len(block) - end - 1
        if length > MAX_LINE:
            raise AzmatError(
                f"{name}, line {line}: is over {MAX_LINE // MB} MB, which is the limit"
            )

    return io.BufferedReader(_Watched(stream, watch))


def decode_lines(
    stream: BinaryIO, name: str, encoding: str | None, any_length: bool = False
) -> Iterator[str]:
    """Lines with their ends. They are streamed only if ``encoding`` is given."""
    stream = stream if any_length else _short_lines(stream, name)
    with _reading(name):
        if not encoding:
            data = stream.read()
            found = chardet.detect(
                data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS.split()
            )
            stream, encoding = io.BytesIO(data), found["encoding"] or "utf-8"
            if encoding == "Windows-1252":
                tell(f"{name}: is not UTF-8, so it is read as {encoding}; see --encoding")
        try:
            text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")
        except LookupError:
            raise AzmatError(f"unknown encoding {encoding!r}; try utf-8 or mac-roman") from None
        for number, line in enumerate(text, 1):
            if bad := _NOT_TEXT.search(line):
                near = line[max(0, bad.start() - 10) : bad.end() + 10].strip()
                cause = "holds a zero byte" if bad[0] == "\0" else "is not text"
                raise AzmatError(
                    f"{name}, line {number}: {cause} as {encoding}: {near!r}. "
                    "Save the file as UTF-8, or name its encoding (--encoding)."
                )
            # Files joined with `cat` keep a mark at the start of each part.
            yield line.lstrip("\ufeff")
        text.detach()  # or it would close the caller's stream


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise AzmatError(f"{name}: damaged gzip file ({error})") from None
    except UnicodeError as error:
        raise AzmatError(f"{name}: is cut short, or has another --encoding ({error})") from None
