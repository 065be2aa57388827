"""Stream a file of GloVe, word2vec or fastText vectors, packed or not, whatever it is called."""

import bz2
import codecs
import errno
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain, takewhile
from pathlib import Path, PurePosixPath
from statistics import mode
from typing import Any

import numpy as np

from azmat.errors import AzmatError, tell
from azmat.files import package_data
from azmat.lazy import csv, pa
from azmat.progress import progress_bar
from azmat.vectors.store import Batch, write_store

_HEADER = re.compile(rb"\s*(\d{1,12})[ \t]+(\d{1,7})[ \t\r]*(\n|\Z)")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_SAMPLE_LINES = 25
ASSETS = ("other_formats.toml",)
BLOCK_BYTES = 1 << 22
_COMPRESSIONS = {rb"\x1f\x8b": gzip, rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2, rb"\xfd7zXZ": lzma}
_VECTOR_SUFFIXES = {".txt", ".vec", ".bin", ".gz"}
_NUMBER = re.compile(rb"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
# Also "0,5" and "−1": a spreadsheet's numbers are refused, not taken for parts of a word.
_MEANT_AS_NUMBER = re.compile(
    _NUMBER.pattern + rb"|([-+]|\xe2\x88\x92)?\d[\d.,]*(e[-+]?\d+)?", re.I
)
_LONGEST_LINE = 1 << 24
_LONGEST_WORD = 1 << 16
# The original tools cut words of about 60 bytes or more, even in the middle of a character.
# In a shorter word, such bytes are the sign of another encoding.
_MAY_BE_CUT = 50


def import_vectors(path: Path, folder: Path) -> None:
    """Write an unstamped store. The same vectors give the same bytes from any format."""
    if path.is_dir():
        raise AzmatError(f"{path}: is a folder, and neither a file of vectors nor a store")
    with closing(read_blocks(path)) as blocks:
        repeats = write_store(folder, _read(path, blocks))
    if repeats:
        tell(f"{path}: {repeats:,} repeated word(s); each keeps its first vector")


def _read(path: Path, blocks: Iterator[bytes]) -> Iterator[Batch]:
    try:
        head = next(blocks, b"").removeprefix(codecs.BOM_UTF8) or next(blocks, b"")
    except Malformed as cause:
        raise AzmatError(f"{path}, line 1: {cause}") from None
    for signature, what in package_data(__file__, ASSETS[0]).items():
        if re.match(signature.encode(), head):
            raise AzmatError(f"{path}: is {what}")
    if b"\n" not in head:  # Lines may end in a bare carriage return.
        head, blocks = head.replace(b"\r", b"\n"), (b.replace(b"\r", b"\n") for b in blocks)

    if header := _header(head):
        words, dimensions, body = int(header[1]), int(header[2]), head[header.end() :]
        if not (words and dimensions):
            raise AzmatError(f"{path}, line 1: the header promises no vectors")
        if _is_binary(body, dimensions):
            return read_binary(path, chain([body], blocks), dimensions, words)
        first_line = header[0].count(b"\n") + 1
        return read_text(path, chain([body], blocks), dimensions, first_line, words)

    if not head.strip():
        raise AzmatError(f"{path}: is empty")
    if not (dimensions := usual_width(_first_lines(head))):
        expected = "expected a word and then numbers such as -0.25, separated by spaces"
        raise AzmatError(f"{path}, line 1: {expected} (GloVe, word2vec or fastText .vec)")
    return read_text(path, chain([head], blocks), dimensions, 1, None)


def _header(head: bytes) -> re.Match[bytes] | None:
    """A first line "words dimensions". Above lines of one number each, "1990 2" is a vector."""
    header = _HEADER.match(head)
    if header and int(header[2]) != 1:
        below = _first_lines(head[header.end() :])
        if below and all(count_numbers(line) == 1 for line in below):
            return None
    return header


def _first_lines(text: bytes) -> list[bytes]:
    return list(filter(bytes.strip, text.lstrip().split(b"\n", _SAMPLE_LINES)[:_SAMPLE_LINES]))


def _is_binary(body: bytes, dimensions: int) -> bool:
    if count_numbers(body.lstrip().partition(b"\n")[0]) == dimensions:
        return False
    # Past the first word, which may be in any encoding. Floats are not valid text for long.
    floats = body.partition(b" ")[2][: max(4 * dimensions, 256)]
    text = codecs.getincrementaldecoder("utf-8")(errors="replace").decode(floats)
    return bool(_CONTROL.search(floats)) or "\ufffd" in text


class Malformed(Exception):
    """What is wrong with the file. The reader that knows the line adds it."""


def read_blocks(path: Path) -> Generator[bytes, None, None]:
    bar = progress_bar(None, f"reading {path.name}", path.stat().st_size, unit="B")
    with bar, path.open("rb") as raw, ExitStack() as stack:
        try:
            stream: Any = raw
            if stream.peek(4).startswith(b"PK\x03\x04"):
                archive = stack.enter_context(zipfile.ZipFile(raw))
                stream = stack.enter_context(archive.open(_only_member(archive, path)))
            for magic, library in _COMPRESSIONS.items():
                if re.match(magic, stream.peek(10)):
                    stream = stack.enter_context(library.open(stream))
            blocks = _blocks(stream)
            if stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                blocks = (text.encode() for text in codecs.iterdecode(blocks, "utf-16"))
            for block in blocks:
                bar.update(raw.tell() - bar.n if raw.seekable() else len(block))
                yield block
        except (EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
            raise Malformed(f"the archive is truncated or damaged ({error})") from None
        except OSError as error:
            if error.errno not in (None, errno.EINVAL):  # The disk, not the archive.
                raise
            raise Malformed(f"the archive is damaged ({error})") from None
        except UnicodeDecodeError:
            raise Malformed("the file is truncated or damaged UTF-16") from None
        except (NotImplementedError, RuntimeError) as error:
            raise Malformed(f"the archive cannot be opened ({error}); unpack it first") from None


def _blocks(stream: Any) -> Iterator[bytes]:
    """Whole blocks; but what precedes a truncation comes first, so that its line can be named."""
    block = bytearray()
    try:
        while piece := stream.read1(BLOCK_BYTES - len(block)):
            block += piece
            if len(block) == BLOCK_BYTES:
                yield bytes(block)
                block.clear()
    except EOFError:
        yield bytes(block)
        raise
    yield bytes(block)


def _only_member(archive: zipfile.ZipFile, path: Path) -> str:
    files = [PurePosixPath(m.filename) for m in archive.infolist() if not m.is_dir()]
    files = [f for f in files if not f.name.lower().startswith((".", "readme", "licen"))]
    likely = [str(f) for f in files if f.suffix.lower() in _VECTOR_SUFFIXES or len(files) == 1]
    if len(likely) != 1:
        held = ", ".join(map(ascii, likely)) or "no file of vectors"
        raise AzmatError(f"{path}: holds {held}. Unpack the one that you want, and name that.")
    return likely[0]


def count_numbers(line: bytes) -> int:
    """How many numbers end the line. The first field is always a word, even "1990"."""
    fields = line.split()[1:]
    return sum(1 for _ in takewhile(_MEANT_AS_NUMBER.fullmatch, reversed(fields)))


def usual_width(lines: Iterable[bytes]) -> int:
    """The commonest count, so that a ragged first line is blamed rather than all the others."""
    return mode([count for count in map(count_numbers, lines) if count] or [0])


def read_binary(
    path: Path, blocks: Iterable[bytes], dimensions: int, promised: int
) -> Iterator[Batch]:
    """word2vec's format: each word, a space, then its little-endian 32-bit floats."""
    size, found, rest = 4 * dimensions, 0, b""
    try:
        for block in blocks:
            data, at = rest + block, 0
            words, rows = list[bytes](), list[bytes]()
            while found + len(words) < promised:
                space = data.find(b" ", at)
                if space < 0 or space + 1 + size > len(data):
                    break
                # The original tool ends each vector with a newline, and cuts long words even
                # in the middle of a character.
                words.append(data[at:space].lstrip(b"\n").decode(errors="replace").encode())
                at = space + 1 + size
                rows.append(data[space + 1 : at])
            rest = data[at:]
            vectors = np.frombuffer(b"".join(rows), "<f4").reshape(len(rows), dimensions)
            finite = np.isfinite(vectors).all(axis=1)
            if not finite.all():
                found += int(finite.argmin())
                raise Malformed("has a value that is NaN or infinite")
            found += len(words)
            if words:
                yield words, vectors
            if rest.strip() if found == promised else len(rest) > size + _LONGEST_WORD:
                shape = f"{promised:,} words of {dimensions} dimensions"
                raise Malformed(f"does not fit the header, which promises {shape}")
        if found < promised:
            raise Malformed(f"the file is truncated; its header promises {promised:,} words")
    except Malformed as cause:
        raise AzmatError(f"{path}, word {found + 1} (line {found + 2}): {cause}") from None


def read_text(
    path: Path, blocks: Iterable[bytes], dimensions: int, first_line: int, promised: int | None
) -> Iterator[Batch]:
    """On each line a word, then its numbers. ``promised`` is a header's count of words."""
    next_line, found = first_line, 0
    try:
        for lines in _whole_lines(blocks):
            try:
                words, vectors = _parse(lines, dimensions)
            except Malformed:
                for line in lines:  # Raises again, about the first bad line alone.
                    _parse([line], dimensions)
                    next_line += 1
                raise
            next_line += len(lines)
            found += len(words)
            if words:
                yield words, vectors
    except Malformed as cause:
        raise AzmatError(f"{path}, line {next_line}: {cause}") from None
    if promised not in (None, found):
        verdict = "; it is truncated" if promised and found < promised else ""
        end = f"the file ends after {found:,} words, and its header promises {promised:,}"
        raise AzmatError(f"{path}, line {next_line - 1}: {end}{verdict}")


def _whole_lines(blocks: Iterable[bytes]) -> Iterator[list[bytes]]:
    # Bytes, not text: neither the locale nor Unicode's other spaces and line breaks matter.
    rest = b""
    for block in blocks:
        lines = block.replace(b"\t", b" ").split(b"\n")
        lines[0] = rest + lines[0]
        rest = lines.pop()
        yield lines
        if len(rest) > _LONGEST_LINE:
            raise Malformed("the line does not end; this is not a text file of vectors")
    if rest:
        yield [rest]


def _parse(lines: list[bytes], dimensions: int) -> Batch:
    """Split off the words line by line, and convert all the numbers at once."""
    parts = [stripped.partition(b" ") for line in lines if (stripped := line.rstrip())]
    words, numbers = [part[0] for part in parts], [part[2] for part in parts]
    for i, row in enumerate(numbers):
        if row.count(b" ") != dimensions - 1 or not row or not words[i]:
            words[i], numbers[i] = _split_irregular(b"".join(parts[i]), dimensions)
    for i, word in enumerate(words):
        words[i] = word.decode(errors="replace").encode()
        if words[i] != word and len(word) < _MAY_BE_CUT:
            raise Malformed(f"the word {_show(word)} is not UTF-8; save the file as UTF-8")
    return words, _to_floats(numbers, dimensions)


def _split_irregular(line: bytes, dimensions: int) -> tuple[bytes, bytes]:
    """A line with runs of spaces, with a word that contains spaces, or with the wrong length."""
    fields = line.rsplit(None, dimensions)
    if len(fields) == dimensions and line.startswith(b"  "):
        return b" ", b" ".join(fields)  # The word is itself a space.
    # Among two-dimensional vectors, "cat 1 0 5" has a number too many and "cat 1 0dog 0 1" has
    # lost a line break: their words are not "cat 1" and "cat 1 0dog".
    inside = sum(bool(_MEANT_AS_NUMBER.fullmatch(field)) for field in fields[0].split()[1:])
    if len(fields) <= dimensions or count_numbers(fields[0]) or inside >= max(1, dimensions - 1):
        found = len(fields) - 1 + inside
        raise Malformed(
            f"{_show(line.split()[0])} has {found} number{'s' * (found != 1)}, and the other words "
            f"have {dimensions}; the file is {'truncated or ' * (found < dimensions)}ragged"
        )
    return fields[0].strip(), b" ".join(fields[1:])


def _to_floats(rows: list[bytes], dimensions: int) -> np.ndarray:
    if not rows:
        return np.empty((0, dimensions), np.float32)
    # As a one-column table, which Arrow converts several times faster than NumPy would.
    column = b" ".join(rows).replace(b" ", b"\n")
    read = csv.ReadOptions(column_names=["x"], use_threads=False)
    parse = csv.ParseOptions(delimiter=" ", quote_char=False)
    convert = csv.ConvertOptions(column_types={"x": pa.float32()}, null_values=[])
    try:
        values = csv.read_csv(pa.BufferReader(column), read, parse, convert)["x"].to_numpy()
    except pa.ArrowInvalid:
        bad = next((f for f in rows[0].split() if not _NUMBER.fullmatch(f)), rows[0])
        raise Malformed(f"{_show(bad)} is not a number") from None
    if len(values) != len(rows) * dimensions:
        raise Malformed(f"has {len(values)} numbers, and the other words have {dimensions}")
    if not np.isfinite(values).all():
        raise Malformed("has a value that is NaN, infinite or too large for 32 bits")
    return values.reshape(len(rows), dimensions)


def _show(field: bytes) -> str:
    return repr(field[:40].decode(errors="replace"))
