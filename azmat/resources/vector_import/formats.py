"""The formats of GloVe, word2vec and fastText: text, and word2vec's binary one."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from statistics import mode

import numpy as np

from azmat.errors import AzmatError
from azmat.resources.vector_import.containers import Malformed
from azmat.resources.vector_import.store_writer import Batch

_NUMBER = re.compile(rb"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
# Also "0,5" and "−1": a spreadsheet's numbers are refused, not taken for parts of a word.
_MEANT_AS_NUMBER = re.compile(
    _NUMBER.pattern + rb"|([-+]|\xe2\x88\x92)?\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE
)
_LONGEST_LINE = 1 << 24
_LONGEST_WORD = 1 << 16
# The original tools cut words of about 60 bytes or more, even in the middle of a character.
# In a shorter word, such bytes are the sign of another encoding.
_MAY_BE_CUT = 50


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
        raise AzmatError(
            f"{path}, line {next_line - 1}: the file ends after {found:,} words, "
            f"and its header promises {promised:,}{verdict}"
        )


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
        try:
            word.decode()
        except UnicodeDecodeError:
            if len(word) < _MAY_BE_CUT:
                raise Malformed(
                    f"the word {_show(word)} is not UTF-8; save the file as UTF-8"
                ) from None
            words[i] = word.decode(errors="replace").encode()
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
    import pyarrow as pa
    import pyarrow.csv

    if not rows:
        return np.empty((0, dimensions), np.float32)
    # As a one-column table, which Arrow converts several times faster than NumPy would.
    column = b" ".join(rows).replace(b" ", b"\n")
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(column),
            pyarrow.csv.ReadOptions(column_names=["x"], use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=" ", quote_char=False),
            pyarrow.csv.ConvertOptions(column_types={"x": pa.float32()}, null_values=[]),
        )
    except pa.ArrowInvalid:
        bad = next((f for f in rows[0].split() if not _NUMBER.fullmatch(f)), rows[0])
        raise Malformed(f"{_show(bad)} is not a number") from None
    values = table["x"].to_numpy()
    if len(values) != len(rows) * dimensions:
        raise Malformed(f"has {len(values)} numbers, and the other words have {dimensions}")
    if not np.isfinite(values).all():
        raise Malformed("has a value that is NaN, infinite or too large for 32 bits")
    return values.reshape(len(rows), dimensions)


def _show(field: bytes) -> str:
    return repr(field[:40].decode(errors="replace"))
