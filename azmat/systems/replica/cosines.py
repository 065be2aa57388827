"""The cosine of every node of one sentence with every node of the other, and their storage."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from azmat.artifacts import open_table, write_batches
from azmat.compose.composer import Composer
from azmat.trees.sentence import Sentence

_COLUMNS = ("depths_a", "depths_b", "cosines")


class NodeCosines(NamedTuple):
    depths_a: np.ndarray
    depths_b: np.ndarray
    # Nodes of a by nodes of b. Always float16, as stored, so scoring sees what training saw.
    values: np.ndarray


def node_cosines(
    composer: Composer, pairs: Sequence[tuple[Sentence, Sentence]]
) -> list[NodeCosines]:
    """A node whose vector is zero has cosine 0 with everything."""
    sentences = list({sentence.text: sentence for pair in pairs for sentence in pair}.values())
    trees = [sentence.tree(composer.tree_kind) for sentence in sentences]
    depths, units = {}, {}
    for it, tree, nodes in zip(sentences, trees, composer.compose(sentences, trees), strict=True):
        nodes = nodes.astype(np.float64)
        lengths = np.sqrt(np.einsum("ij,ij->i", nodes, nodes))
        nodes /= np.where(lengths > 0, lengths, 1)[:, None]
        depths[it.text], units[it.text] = tree.depths.astype(np.int16), nodes
    return [
        NodeCosines(
            depths[a.text], depths[b.text], (units[a.text] @ units[b.text].T).astype(np.float16)
        )
        for a, b in pairs
    ]


def write_cosines(path: Path, chunks: Iterable[tuple[np.ndarray, list[NodeCosines]]]) -> None:
    """One row per pair: its number, the nodes' depths, and the cosines row by row."""

    def table(pair_ids: np.ndarray, cosines: list[NodeCosines]) -> pa.Table:
        columns = {"pair": pa.array(pair_ids, pa.int64())}
        for name, arrays in zip(_COLUMNS, zip(*cosines, strict=True), strict=True):
            offsets = np.cumsum([0, *(array.size for array in arrays)], dtype=np.int32)
            columns[name] = pa.ListArray.from_arrays(offsets, np.concatenate(arrays, axis=None))
        return pa.table(columns)

    write_batches(path, (table(*chunk) for chunk in chunks))


def iter_cosines(path: Path) -> Iterator[tuple[int, NodeCosines]]:
    """Each pair's number and cosines, holding one written chunk in memory at a time."""
    with open_table(path) as table:
        for group in range(table.num_row_groups):
            chunk = table.read_row_group(group)
            lists = (chunk[name].combine_chunks() for name in _COLUMNS)
            columns = [np.split(it.values.to_numpy(), it.offsets.to_numpy()[1:-1]) for it in lists]
            for pair, a, b, values in zip(chunk["pair"].to_pylist(), *columns, strict=True):
                yield pair, NodeCosines(a, b, values.reshape(len(a), len(b)))
