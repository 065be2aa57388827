"""Cache S, the surface features of every pair."""

import pyarrow as pa

from azmat.artifacts import write_batches
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import parsed_chunks, read_pairs
from azmat.experiment.stages.job import Job
from azmat.systems.replica.surface import NAMES, surface_features


def run(job: Job) -> None:
    tables = (
        pa.table([chunk["pair"].to_numpy(), *surface_features(parsed).T], names=["pair", *NAMES])
        for chunk, parsed in parsed_chunks(read_pairs())
    )
    write_batches(layout.FEATURES / "S.parquet", tables)
