"""word2vec's binary format: each word, a space, then its little-endian 32-bit floats."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from azmat.errors import AzmatError
from azmat.resources.vector_import.containers import Malformed
from azmat.resources.vector_import.store_writer import Batch

_LONGEST_WORD = 1 << 16


def read_binary(
    path: Path, blocks: Iterable[bytes], dimensions: int, promised: int
) -> Iterator[Batch]:
    size, found, rest = 4 * dimensions, 0, b""
    try:
        for block in blocks:
            data, at = rest + block, 0
            words: list[bytes] = []
            rows: list[bytes] = []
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
                raise Malformed(
                    f"does not fit the header, which promises {promised:,} words "
                    f"of {dimensions} dimensions"
                )
        if found < promised:
            raise Malformed(f"the file is truncated; its header promises {promised:,} words")
    except Malformed as cause:
        raise AzmatError(f"{path}, word {found + 1} (line {found + 2}): {cause}") from None
