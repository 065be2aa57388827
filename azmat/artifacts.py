"""Tables as Parquet and arrays as npz: versioned, free of pickles, the same bytes on a rerun."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from azmat.errors import AzmatError
from azmat.files import ARTIFACT_FORMAT, atomic, check_format
from azmat.lazy import pa, pd, pq
from azmat.limits import check_unpacked

_FORMAT_KEY = "azmat_format"


def write_table(path: Path, table: "pd.DataFrame") -> None:
    """Write a frame's columns; its index is dropped."""
    write_batches(path, [pa.Table.from_pandas(table, preserve_index=False)])


def write_batches(path: Path, batches: Iterable["pa.Table"]) -> None:
    """Write one or more Arrow tables of one schema, holding one in memory at a time."""
    rest = iter(batches)
    first = next(rest)
    schema = first.schema.with_metadata({_FORMAT_KEY: str(ARTIFACT_FORMAT)})
    with atomic(path) as partial, pq.ParquetWriter(partial, schema, compression="zstd") as writer:
        for batch in chain([first], rest):
            writer.write_table(batch)


@contextmanager
def open_table(path: Path) -> Iterator["pq.ParquetFile"]:
    try:
        with pq.ParquetFile(path) as table:
            found = (table.schema_arrow.metadata or {}).get(_FORMAT_KEY.encode())
            check_format(path, int(found) if found and found.isdigit() else None, ARTIFACT_FORMAT)
            yield table
    except pa.ArrowInvalid as error:
        raise AzmatError(f"{path}: damaged Parquet file ({error})") from None


def read_table(path: Path) -> "pd.DataFrame":
    with open_table(path) as table:
        return table.read().to_pandas()


def write_arrays(
    path: Path, arrays: Mapping[str, Any], version: int = ARTIFACT_FORMAT, compress: bool = False
) -> None:
    """An npz file with a format version."""
    save = np.savez_compressed if compress else np.savez
    with atomic(path) as partial, partial.open("wb") as stream:
        save(stream, allow_pickle=False, **{_FORMAT_KEY: np.array(version), **arrays})


def read_arrays(path: Path, version: int = ARTIFACT_FORMAT) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive:
            unpacked = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            check_unpacked(path, unpacked, path.stat().st_size)
            arrays = {name: np.asarray(archive[name]) for name in archive.files}
            if any(array.itemsize == 0 for array in arrays.values()):
                raise ValueError("an array's items have no size, so it may declare any number")
    except (AzmatError, OSError):
        raise
    except Exception as error:  # zipfile, its codecs and numpy have no narrower common class.
        raise AzmatError(f"{path}: damaged, or not a file that AZMAT wrote ({error})") from None
    found = arrays.pop(_FORMAT_KEY, np.empty(0))
    check_format(path, found.item() if found.size == 1 else None, version)
    return arrays
