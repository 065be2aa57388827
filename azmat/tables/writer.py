"""Write a user's rows back, with new columns, as CSV, TSV, JSON Lines, xlsx or Parquet."""

import json
import os
import re
import shutil
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from azmat.errors import AzmatError, printable
from azmat.files import atomic, output_path
from azmat.tables.columns import distinct_names, protect
from azmat.tables.delimited import gold_partner
from azmat.tables.reader import PairFile
from azmat.tables.records import Cell, value_of

FORMATS = ("csv", "tsv", "jsonl", "xlsx", "parquet")

_ALIASES = {"txt": "tsv", "tab": "tsv", "ndjson": "jsonl", "pq": "parquet", "htm": "html"}
Source = PairFile | Path | str | None
# Takes a row. Text stays text, and a number a number; None or NaN is empty.
Write = Callable[[Sequence[Cell]], object]


@contextmanager
def open_writer(
    path: Path | str | None, format: str | None, header: Sequence[str], source: Source = None
) -> Iterator[Write]:
    """Write to ``path``, which appears whole or not at all, or to standard output for None or "-".

    ``format`` defaults to the one that the path's suffix names. ``source`` is never overwritten.
    """
    format, header = choose_format(path, format), _rename_earlier_results(header)
    with open_text(path, source, format in ("xlsx", "parquet")) as stream, ExitStack() as stack:
        write: Write
        if format == "xlsx":
            from azmat.tables.workbook import xlsx_rows

            write = stack.enter_context(xlsx_rows(stream))
        elif format == "parquet":
            from azmat.tables.parquet import parquet_rows

            write = stack.enter_context(parquet_rows(stream, distinct_names(header)))
        elif format == "jsonl":
            write = _json_rows(stream, distinct_names(header))
        else:
            write = _delimited_rows(stream, "," if format == "csv" else "\t")
        if format not in ("jsonl", "parquet"):
            write(header)
        yield write


@contextmanager
def open_text(output: Path | str | None, source: Source, binary: bool = False) -> Iterator[IO[Any]]:
    """For any output, on the same terms."""
    path = _target(output)
    if source is not None:
        refuse_overwrite(path, source.path if isinstance(source, PairFile) else source)
    if path is None:
        if binary and sys.stdout.isatty():
            raise AzmatError("this format cannot be shown in a terminal; name an output file")
        yield sys.stdout.buffer if binary else sys.stdout
        return
    how: Any = {"mode": "wb"} if binary else {"mode": "w", "encoding": "utf-8", "newline": ""}
    with replacing(path) as place, place.open(**how) as stream:
        yield stream


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Where to write a user's file. If it cannot be written, that is said before any work."""
    if path.is_dir():
        raise AzmatError(f"{path}: is a folder; name a file in it")
    if path.exists() and not path.is_file():  # A pipe or /dev/null cannot be replaced.
        yield path
        return
    with atomic(path.resolve()) as partial:  # A link should stay a link.
        try:
            partial.touch()
        except OSError as error:
            raise AzmatError(f"{path}: cannot be written ({error.strerror})") from None
        if path.is_file():
            shutil.copymode(path, partial)
        yield partial


def _target(path: Path | str | None) -> Path | None:
    return None if path is None or str(path) == "-" else output_path(path)


def refuse_overwrite(output: Path | None, source: Path | str) -> None:
    """Refuse an output (None: standard output) that is the input under any name, or its ratings."""
    written = _file_identity(_target(output) or sys.stdout)
    inputs = [sys.stdin] if str(source) == "-" else [Path(source), gold_partner(Path(source))]
    if written and written in map(_file_identity, filter(None, inputs)):
        cause = "is the input, and AZMAT will not overwrite it. Choose another file."
        raise AzmatError(f"{output or 'standard output'}: {cause}")


def _file_identity(file: Any) -> tuple[int, int] | None:
    try:
        found = file.resolve().stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except (OSError, RuntimeError, ValueError):
        return None
    return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None


def choose_format(output: Path | str | None, format: str | None, formats: tuple = FORMATS) -> str:
    path = _target(output)
    suffix = path.suffix.lower()[1:] if path else ""
    format = format or _ALIASES.get(suffix, suffix or "csv")
    if format not in formats:
        cause = f"cannot write {format!r}; the formats are {', '.join(formats)}"
        raise AzmatError(f"{path or 'standard output'}: {cause}")
    return format


def _rename_earlier_results(header: Sequence[str]) -> list[str]:
    """When a scored file is scored again, its azmat_score is kept as azmat_score_1."""
    names = list(header)
    for index, name in enumerate(header):
        if name.startswith("azmat_") and name in header[index + 1 :]:
            free = (f"{name}_{n}" for n in range(1, len(names) + 1))
            names[index] = next(new for new in free if new not in names)
    return names


def _delimited_rows(stream: IO[str], delimiter: str) -> Write:
    needs_quotes, is_terminal = re.compile(f'[{delimiter}"\r\n]'), stream.isatty()

    def field(cell: Cell) -> str:
        if not isinstance(cell, str):
            return "" if (number := value_of(cell)) is None else str(number)
        text = printable(protect(cell), keep="\n\t") if is_terminal else protect(cell)
        return '"' + text.replace('"', '""') + '"' if needs_quotes.search(text) else text

    return lambda cells: stream.write(delimiter.join(map(field, cells)) + "\n")


def _json_rows(stream: IO[str], keys: Sequence[str]) -> Write:
    # Line separators would split the row for some readers; half characters cannot be encoded.
    unsafe = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")

    def write(cells: Sequence[Cell]) -> None:
        row = dict(zip(keys, map(value_of, cells), strict=True))
        text = json.dumps(row, ensure_ascii=False, default=str)
        stream.write(unsafe.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n")

    return write
