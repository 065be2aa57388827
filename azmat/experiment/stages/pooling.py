"""Pool every rated pair under some composers, for the two stages that feed the phrase study."""

from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from azmat.artifacts import write_table
from azmat.compose.composer import Composer
from azmat.compose.pooled import PairChunk
from azmat.experiment.stages.inputs import parsed_chunks, read_pairs


def write_pooled(
    composers: Mapping[Path, Composer], reading_labels: Collection[Path], name: str, seed: int
) -> None:
    """One table per composer. The composers share each chunk's sentences and random trees."""
    pairs = read_pairs(name)
    tables: dict[Path, list[pd.DataFrame]] = {path: [] for path in composers}
    for rows, parsed in parsed_chunks(pairs[pairs["gold"].notna()], name):
        chunk = PairChunk(parsed, seed)
        for path, composer in composers.items():
            pooled = chunk.pool(composer, path in reading_labels)
            tables[path].append(pooled.assign(pair=rows["pair"].to_numpy()))
    for path, parts in tables.items():
        write_table(path, pd.concat(parts) if parts else pairs[["pair"]][:0])
