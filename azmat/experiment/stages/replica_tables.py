"""What the stages that fit the replica read, and the table in which they report on the solver."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from azmat.artifacts import read_table
from azmat.experiment.stages import layout
from azmat.systems.replica.blocks import Blocks
from azmat.systems.replica.cosines import NodeCosines, iter_cosines
from azmat.systems.replica.features import TREE_SUBSYSTEMS, PairFeatures
from azmat.systems.replica.fitting import MAX_PAIRS, check_capacity
from azmat.systems.replica.surface import NAMES
from azmat.systems.replica.svr import Fits, warn_if_unconverged


def training_set(pairs: pd.DataFrame, blocks: Blocks) -> tuple[pd.DataFrame, PairFeatures]:
    train = pairs[pairs["split"] == "train"]
    check_capacity(len(train), blocks)
    return train, next(feature_chunks(train, MAX_PAIRS))


def feature_chunks(pairs: pd.DataFrame, size: int) -> Iterator[PairFeatures]:
    """The cached features of some pairs, which must be in their table's order."""
    surface = read_table(layout.FEATURES / "S.parquet").set_index("pair")
    rows = surface.loc[pairs["pair"], list(NAMES)].to_numpy()
    streams = {subsystem: _cosines(subsystem, set(pairs["pair"])) for subsystem in TREE_SUBSYSTEMS}
    for start in range(0, len(pairs), size):
        cosines = {subsystem: list(islice(it, size)) for subsystem, it in streams.items()}
        yield PairFeatures(rows[start : start + size], cosines)


def solver_table(system: str, scheme: str, fits: Fits, rows: slice = slice(None)) -> pd.DataFrame:
    """How each of some fits ended. Any that did not converge are also named on the terminal."""
    table = pd.DataFrame(
        {
            "system": system,
            "scheme": scheme,
            "fold": np.arange(len(fits.gap[rows])),
            "gap": fits.gap[rows],
            "iterations": fits.iterations[rows],
            "converged": fits.converged[rows],
        }
    )
    warn_if_unconverged(f"{system} ({scheme})", fits, rows)
    return table


def _cosines(subsystem: str, wanted: set[int]) -> Iterator[NodeCosines]:
    path = layout.FEATURES / subsystem / "cosines.parquet"
    return (cosines for pair, cosines in iter_cosines(path) if pair in wanted)
