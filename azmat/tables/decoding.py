"""Lines of text from a file or standard input, however it was saved and whatever the locale."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import chardet

from azmat.errors import AzmatError, tell
from azmat.limits import MAX_LINE, MB, check_unpacked
from azmat.tables.records import damaged

_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252"
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_LINES_IN_GZIP = 1_000_000


def display_name(path: Path | str) -> str:
    return "standard input" if str(path) == "-" else str(path)


def text_suffix(path: Path | str) -> str:
    """Of a.CSV.gz, it is .csv."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


def read_lines(path: Path | str, encoding: str | None = None) -> Iterator[str]:
    """The lines of a file, or of standard input for "-". Only LF, CRLF and CR end one."""
    with open_bytes(path) as stream:
        for line in decode_lines(stream, display_name(path), encoding):
            yield line.rstrip("\r\n")


@contextmanager
def open_bytes(path: Path | str) -> Iterator[io.BufferedReader]:
    """Gzip is unpacked."""
    try:
        raw: Any = sys.stdin.buffer if str(path) == "-" else Path(path).open("rb")  # noqa: SIM115
    except FileNotFoundError:
        raise AzmatError(f"{path}: no such file") from None
    except IsADirectoryError:
        raise AzmatError(f"{path}: is a folder; name a file in it") from None
    with io.BufferedReader(raw) as stream:
        is_packed = stream.peek().startswith(b"\x1f\x8b")
        yield _unpacked(stream, display_name(path)) if is_packed else stream


class _Counted(io.RawIOBase):
    """A stream whose counts can be checked before anything holds its bytes."""

    def __init__(self, stream: Any, name: str, check: Callable[["_Counted"], None] | None) -> None:
        self._stream, self.name, self._check = stream, name, check
        self.size = self.lines = self.last_line = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with damaged(self.name, "gzip", (EOFError, zlib.error, gzip.BadGzipFile)):
            block = self._stream.read1(min(len(buffer), MB))
        end = max(block.rfind(b"\n"), block.rfind(b"\r"))
        self.size += len(block)
        self.lines += max(block.count(b"\n"), block.count(b"\r"))
        self.last_line = self.last_line + len(block) if end < 0 else len(block) - end - 1
        if self._check:
            self._check(self)
        buffer[: len(block)] = block
        return len(block)


def _unpacked(stream: BinaryIO, name: str) -> io.BufferedReader:
    def check(unpacked: _Counted) -> None:
        check_unpacked(name, unpacked.size, packed.size)
        # A row costs hundreds of bytes, however short it is.
        if unpacked.lines > (limit := max(_LINES_IN_GZIP, packed.size)):
            raise AzmatError(f"{name}: unpacks to over {limit:,} lines, the limit for its size")

    packed = _Counted(stream, name, None)
    return io.BufferedReader(_Counted(gzip.open(io.BufferedReader(packed)), name, check))


def _check_line(text: _Counted) -> None:
    if text.last_line > MAX_LINE:
        place = f"{text.name}, line {text.lines + 1}"
        raise AzmatError(f"{place}: is over {MAX_LINE // MB} MB, which is the limit")


def decode_lines(
    stream: BinaryIO, name: str, encoding: str | None, any_length: bool = False
) -> Iterator[str]:
    """Lines with their ends. They are streamed only if ``encoding`` is given."""
    stream = io.BufferedReader(_Counted(stream, name, None if any_length else _check_line))
    if not encoding:
        data = stream.read()
        found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS.split())
        stream, encoding = io.BytesIO(data), found["encoding"] or "utf-8"
        if encoding == "Windows-1252" and not data.isascii():
            tell(f"{name}: is not UTF-8, so it is read as {encoding}; see --encoding")
    try:
        lines = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")
        for number, line in enumerate(lines, 1):
            if bad := _NOT_TEXT.search(line):
                near = line[max(0, bad.start() - 10) : bad.end() + 10].strip()
                cause = "holds a zero byte" if bad[0] == "\0" else "is not text"
                place = f"{name}, line {number}"
                advice = "Save the file as UTF-8, or name its encoding (--encoding)."
                raise AzmatError(f"{place}: {cause} as {encoding}: {near!r}. {advice}")
            # Files joined with `cat` keep a mark at the start of each part.
            yield line.lstrip("\ufeff")
    except LookupError:
        raise AzmatError(f"unknown encoding {encoding!r}; try utf-8 or mac-roman") from None
    except UnicodeError as error:
        raise AzmatError(f"{name}: is cut short, or has another --encoding ({error})") from None
