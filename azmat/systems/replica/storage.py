"""The replica's features on disk: a row per pair, with each subsystem's depths and raw cosines."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa

from azmat.artifacts import open_table, write_batches
from azmat.systems.replica.blocks import Blocks
from azmat.systems.replica.cosines import NodeCosines
from azmat.systems.replica.features import TREE_SUBSYSTEMS, PairFeatures
from azmat.systems.replica.fitting import check_capacity
from azmat.systems.replica.surface import NAMES


def write_features(folder: Path, chunks: Iterable[PairFeatures]) -> None:
    def table(chunk: PairFeatures) -> pa.Table:
        columns = dict(zip(NAMES, chunk.surface.T, strict=True))
        for subsystem, cosines in chunk.cosines.items():
            for name, arrays in zip(NodeCosines._fields, zip(*cosines, strict=True), strict=True):
                offsets = np.cumsum([0, *(array.size for array in arrays)], dtype=np.int32)
                flat = np.concatenate(arrays, axis=None)
                columns[f"{subsystem}.{name}"] = pa.ListArray.from_arrays(offsets, flat)
        return pa.table(columns)

    write_batches(folder / "features.parquet", map(table, chunks))


def read_features(folder: Path, blocks: Blocks) -> PairFeatures:
    """All the pairs' features, unless fitting them in these blocks would take too much memory."""
    cosines: dict[str, list[NodeCosines]] = {subsystem: [] for subsystem in TREE_SUBSYSTEMS}
    with open_table(folder / "features.parquet") as table:
        check_capacity(table.metadata.num_rows, blocks)
        for chunk in map(table.read_row_group, range(table.num_row_groups)):
            for subsystem, found in cosines.items():
                lists = (chunk[f"{subsystem}.{it}"].combine_chunks() for it in NodeCosines._fields)
                rows = [np.split(it.values.to_numpy(), it.offsets.to_numpy()[1:-1]) for it in lists]
                for a, b, values in zip(*rows, strict=True):
                    found.append(NodeCosines(a, b, values.reshape(len(a), len(b))))
        return PairFeatures(table.read(list(NAMES)).to_pandas().to_numpy(), cosines)
