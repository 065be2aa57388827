"""Cache the node-by-node cosines of U, G or A for every pair."""

from azmat.experiment.stages import layout
from azmat.experiment.stages.composers import open_composer
from azmat.experiment.stages.inputs import parsed_chunks, read_pairs
from azmat.experiment.stages.job import Job
from azmat.files import atomic
from azmat.systems.replica.cosines import node_cosines, write_cosines


def run(job: Job) -> None:
    composer = open_composer(job, job.item)
    chunks = (
        (chunk["pair"].to_numpy(), node_cosines(composer, parsed))
        for chunk, parsed in parsed_chunks(read_pairs())
    )
    with atomic(layout.FEATURES / job.item) as folder:
        write_cosines(folder / "cosines.parquet", chunks)
