"""Stream the bytes of a file that may be zipped or compressed, whatever it is called."""

import bz2
import codecs
import errno
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import Any

from azmat.errors import AzmatError
from azmat.progress import progress_bar

BLOCK_BYTES = 1 << 22
_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_VECTOR_SUFFIXES = {".txt", ".vec", ".bin", ".gz"}


class Malformed(Exception):
    """What is wrong with the file. The reader that knows the line adds it."""


def read_blocks(path: Path) -> Generator[bytes, None, None]:
    with ExitStack() as stack:
        raw = stack.enter_context(path.open("rb"))
        bar = stack.enter_context(
            progress_bar(None, f"reading {path.name}", path.stat().st_size, unit="B")
        )
        try:
            stream: Any = raw
            if stream.peek(4).startswith(b"PK\x03\x04"):
                archive = stack.enter_context(zipfile.ZipFile(raw))
                stream = stack.enter_context(archive.open(_only_member(archive, path)))
            for magic, opener in _COMPRESSIONS.items():
                if re.match(magic, stream.peek(10)):
                    stream = stack.enter_context(opener(stream))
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
