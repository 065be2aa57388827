"""Tell a vectors file's format from its first bytes, and stream it into a store."""

import codecs
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from azmat.errors import AzmatError
from azmat.resources.cache import say
from azmat.resources.vector_import.containers import Malformed, read_blocks
from azmat.resources.vector_import.formats import count_numbers, read_binary, read_text, usual_width
from azmat.resources.vector_import.store_writer import Batch, write_store

_HEADER = re.compile(rb"\s*(\d{1,12})[ \t]+(\d{1,7})[ \t\r]*(\n|\Z)")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_SAMPLE_LINES = 25
_OTHER_FORMATS = {
    rb"\xba\x16\x4f\x2f": "a fastText model; use the .vec file that goes with it",
    rb"\x80[\x02-\x05]": "a pickle, which could run code; export it with save_word2vec_format",
    rb"\x93NUMPY": "a NumPy array, which has no words",
    rb"(?s).{257}ustar": "a tar archive; unpack it first",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard; unpack it first",
    rb"\x04\x22\x4d\x18": "compressed with LZ4; unpack it first",
    rb"\x5d\x00\x00": "compressed in the old LZMA format; unpack it first",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive; unpack it first",
    rb"(?i)\s*<(!doctype html|html)": "a web page; the download probably failed",
    rb"version https://git-lfs": "a Git LFS pointer; run `git lfs pull`",
}


def import_vectors(path: Path, folder: Path) -> None:
    """Write an unstamped store. The same vectors give the same bytes from any format."""
    if path.is_dir():
        raise AzmatError(f"{path}: is a folder, and neither a file of vectors nor a store")
    with closing(read_blocks(path)) as blocks:
        repeats = write_store(folder, _read(path, blocks))
    if repeats:
        say(f"{path}: {repeats:,} repeated word(s); each keeps its first vector")


def _read(path: Path, blocks: Iterator[bytes]) -> Iterator[Batch]:
    try:
        head = next(blocks, b"").removeprefix(codecs.BOM_UTF8) or next(blocks, b"")
    except Malformed as cause:
        raise AzmatError(f"{path}, line 1: {cause}") from None
    for signature, what in _OTHER_FORMATS.items():
        if re.match(signature, head):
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
        raise AzmatError(
            f"{path}, line 1: expected a word and then numbers such as -0.25, separated by spaces "
            "(GloVe, word2vec or fastText .vec)"
        )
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
    return [
        line for line in text.lstrip().split(b"\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()
    ]


def _is_binary(body: bytes, dimensions: int) -> bool:
    if count_numbers(body.lstrip().partition(b"\n")[0]) == dimensions:
        return False
    # Past the first word, which may be in any encoding. Floats are not valid text for long.
    floats = body.partition(b" ")[2][: max(4 * dimensions, 256)]
    text = codecs.getincrementaldecoder("utf-8")(errors="replace").decode(floats)
    return bool(_CONTROL.search(floats)) or "\ufffd" in text
