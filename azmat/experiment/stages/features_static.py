"""The static system's features for every pair, and the whitening that they rest on."""

from dataclasses import asdict

from azmat.artifacts import write_arrays
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import parsed_chunks, read_pairs
from azmat.experiment.stages.job import Job
from azmat.systems.additive.features import write_features
from azmat.systems.additive.static_features import align, open_lexicon, static_features


def run(job: Job) -> None:
    lexicon = open_lexicon(job.vectors(), layout.WORDNET)
    folder = layout.FEATURES / "static"
    write_arrays(folder / "space.npz", asdict(lexicon.space))
    chunks = (static_features(align(parsed, lexicon)) for _, parsed in parsed_chunks(read_pairs()))
    write_features(folder / "features.parquet", chunks)
