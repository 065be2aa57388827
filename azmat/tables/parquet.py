"""Users' Parquet files, such as Hugging Face's data sets, read and written."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import starmap
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from azmat.limits import check_unpacked
from azmat.tables import records
from azmat.tables.json_rows import typed_cell
from azmat.tables.records import Cell, Record, Table, Typed, damaged, in_proportion, value_of

_BATCH_ROWS, _BATCH_CELLS = 1024, 1_000_000
_UNFIT = (pa.ArrowException, OverflowError, TypeError, ValueError)


def parquet_table(name: str, stream: IO[bytes]) -> Table:
    """Rows are numbered from 1, in place of lines."""
    size = stream.seek(0, io.SEEK_END)
    with damaged(name, "Parquet", (*_UNFIT, OSError)):
        # Registers pandas's periods and intervals, which are otherwise bare numbers.
        import pandas.core.arrays.arrow.extension_types  # noqa: F401

        metadata = pq.read_metadata(stream)
        records.check_width(name, metadata.num_columns)
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
        # A run of one value takes a few bytes, however long it is.
        unpacked = sum(max(c.total_uncompressed_size, 8 * c.num_values) for c in chunks)
        check_unpacked(name, unpacked, size)
        # A text that is stored once stays so, until the row that repeats it is counted.
        delta = {c.path_in_schema for c in chunks if "DELTA" in "".join(c.encodings)}
        shared = {c.path_in_schema for c in chunks if c.physical_type == "BYTE_ARRAY"} - delta
        file = pq.ParquetFile(stream, read_dictionary=sorted(shared))
        header = file.schema_arrow.names
    return Table(name, in_proportion(name, _records(name, file), size), header=header)


def _records(name: str, file: pq.ParquetFile) -> Iterator[Record]:
    with damaged(name, "Parquet", (*_UNFIT, OSError)):
        batches = file.iter_batches(_BATCH_ROWS, use_threads=False)
        rows = (row for batch in batches for row in zip(*map(_cells, batch.columns), strict=True))
        yield from (r for r in starmap(Record, enumerate(map(list, rows), 1)) if r.filled)


def _cells(column: pa.Array) -> Iterator[str]:
    is_exact = "dictionary" not in str(column.type)  # Texts were asked for in that form.
    values: Iterable[Any] = (scalar.as_py() for scalar in column)
    if column.type in (pa.float16(), pa.float32()):
        # A rating of 3.8 in fewer bits is 3.8, not 3.80078125.
        values = (float(str(value)) for value in column.to_numpy(zero_copy_only=False))
    elif getattr(column.type, "extension_name", "").startswith("pandas."):
        values = column.to_pandas()
    for scalar, value in zip(column, values, strict=True):
        if not scalar.is_valid:
            value = None
        elif isinstance(value, bytes):  # Older writers do not mark text as such.
            value = value.decode(errors="backslashreplace")
        is_json = isinstance(value, str | int | float | list | dict | None)
        cell = typed_cell(value) if is_json else Typed.of(str(value), value)
        if isinstance(cell, Typed) and cell and is_exact:
            cell.scalar = scalar
        yield cell


@contextmanager
def parquet_rows(stream: IO[bytes], names: Sequence[str]) -> Iterator[Callable[[Any], None]]:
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
    scalars = [getattr(cell, "scalar", None) for cell in cells]
    kinds = {str(scalar.type): scalar.type for scalar in scalars if scalar is not None}
    if len(kinds) == 1 and all(s is not None or not c for s, c in zip(scalars, cells, strict=True)):
        [kind] = kinds.values()
        parts = [pa.nulls(1, kind) if s is None else pa.repeat(s, 1) for s in scalars]
        return pa.concat_arrays(parts)
    if not any(isinstance(value, str) and value for value in values):
        with suppress(*_UNFIT):
            array = pa.array([None if value == "" else value for value in values])
            if array.null_count < len(array) and "struct<>" not in str(array.type):
                return array
    texts = zip(cells, values, strict=True)
    return pa.array([None if value is None else str(cell) for cell, value in texts], pa.string())


def _joined(parts: list[pa.Array]) -> pa.ChunkedArray:
    # A stretch of blanks has no say in the type.
    blank = [part.type == pa.string() and not any(part.to_pylist()) for part in parts]
    filled = [part for part, is_blank in zip(parts, blank, strict=True) if not is_blank]
    with suppress(*_UNFIT):
        schemas = [pa.schema({"": part.type}) for part in filled]
        [kind] = pa.unify_schemas(schemas, promote_options="permissive").types
        if kind != pa.string():
            pairs = zip(parts, blank, strict=True)
            return pa.chunked_array(pa.nulls(len(p), kind) if b else p.cast(kind) for p, b in pairs)
    texts = ([None if value_of(cell) is None else str(cell) for cell in _cells(p)] for p in parts)
    return pa.chunked_array(pa.array(text, pa.string()) for text in texts)
