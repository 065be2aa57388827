"""Users' Parquet files, such as Hugging Face's data sets, read and written."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from azmat.errors import AzmatError
from azmat.limits import check_unpacked
from azmat.tables.json_rows import typed_cell
from azmat.tables.records import Cell, Record, Table, Typed, check_width, in_proportion, value_of

_BATCH_ROWS, _BATCH_CELLS = 1024, 1_000_000
_UNFIT = (pa.ArrowException, OverflowError, TypeError, ValueError)


def parquet_table(name: str, stream: BinaryIO) -> Table:
    """Rows are numbered from 1, in place of lines."""
    size = stream.seek(0, io.SEEK_END)
    with _reading(name):
        metadata = pq.read_metadata(stream)
        check_width(name, metadata.num_columns)
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
        # A run of one value takes a few bytes, however long it is.
        unpacked = sum(max(it.total_uncompressed_size, 8 * it.num_values) for it in chunks)
        check_unpacked(name, unpacked, size)
        # A text that is stored once stays so, until the row that repeats it is counted.
        delta = {it.path_in_schema for it in chunks if "DELTA" in "".join(it.encodings)}
        shared = {it.path_in_schema for it in chunks if it.physical_type == "BYTE_ARRAY"} - delta
        file = pq.ParquetFile(stream, read_dictionary=sorted(shared))
        header = file.schema_arrow.names
    return Table(name, in_proportion(name, _records(name, file), size), header=header)


def _records(name: str, file: pq.ParquetFile) -> Iterator[Record]:
    line = 0
    with _reading(name):
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            for row in zip(*map(_as_typed, batch.columns), strict=True):
                line += 1
                if (record := Record(line, [_cell(it.as_py()) for it in row])).filled:
                    yield record


def _as_typed(column: pa.Array) -> pa.Array:
    """A rating of 3.8 in 32 bits is 3.8, not 3.799999952316284."""
    return column.cast(pa.string()).cast(pa.float64()) if column.type == pa.float32() else column


def _cell(value: Any) -> str:
    if isinstance(value, bytes):  # Older writers do not mark text as such.
        return value.decode(errors="backslashreplace")
    is_json = isinstance(value, str | int | float | list | dict | None)
    return typed_cell(value) if is_json else Typed.of(str(value), value)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except AzmatError:
        raise
    except (*_UNFIT, OSError) as error:
        raise AzmatError(f"{name}: damaged Parquet file ({error})") from None


@contextmanager
def parquet_rows(
    stream: IO[bytes], names: Sequence[str]
) -> Iterator[Callable[[Sequence[Cell]], None]]:
    """A column has one type, which its last row may change, so all wait in memory as Arrow."""
    columns: list[list[pa.Array]] = [[] for _ in names]
    rows: list[Sequence[Cell]] = []

    def flush() -> None:
        for at, column in enumerate(columns):
            column.append(_array([row[at] for row in rows]))
        rows.clear()

    def write(cells: Sequence[Cell]) -> None:
        rows.append(list(cells))
        if len(rows) == _BATCH_ROWS or len(rows) * len(names) >= _BATCH_CELLS:
            flush()

    yield write
    flush()
    pq.write_table(pa.table(list(map(_joined, columns)), names), stream, compression="zstd")


def _array(cells: list[Cell]) -> pa.Array:
    """Of the type that the cells share, or else their text."""
    values = list(map(value_of, cells))
    if not any(isinstance(value, str) and value for value in values):
        with suppress(*_UNFIT):
            array = pa.array([None if value == "" else value for value in values])
            if array.null_count < len(array) and "struct<>" not in str(array.type):
                return array
    texts = zip(cells, values, strict=True)
    return pa.array([None if value is None else str(cell) for cell, value in texts], pa.string())


def _joined(parts: list[pa.Array]) -> pa.ChunkedArray:
    # A stretch of blanks has no say in the type.
    blank = [it.type == pa.string() and not any(it.to_pylist()) for it in parts]
    if not all(blank):
        with suppress(*_UNFIT):
            kinds = {it.type for it, unused in zip(parts, blank, strict=True) if not unused}
            schemas = [pa.schema({"": kind}) for kind in kinds]
            schema = pa.unify_schemas(schemas, promote_options="permissive")
            if (kind := schema.types[0]) != pa.string():
                return pa.chunked_array(
                    pa.nulls(len(it), kind) if unused else it.cast(kind)
                    for it, unused in zip(parts, blank, strict=True)
                )
    return pa.chunked_array(it if it.type == pa.string() else _as_text(it) for it in parts)


def _as_text(array: pa.Array) -> pa.Array:
    return pa.array([it if it is None else str(_cell(it)) for it in array.to_pylist()], pa.string())
