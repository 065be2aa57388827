"""The static system's features for every pair, and the whitening that they rest on."""

from dataclasses import asdict

from azmat.artifacts import write_arrays
from azmat.features.static import align, open_lexicon, static_features
from azmat.features.tables import write_features
from azmat.stages import layout
from azmat.stages.inputs import parsed_chunks, read_pairs
from azmat.stages.job import Job


def run(job: Job) -> None:
    lexicon = open_lexicon(job.vectors(), layout.WORDNET)
    folder = layout.FEATURES / "static"
    write_arrays(folder / "space.npz", asdict(lexicon.space))
    chunks = (static_features(align(parsed, lexicon)) for _, parsed in parsed_chunks(read_pairs()))
    write_features(folder / "features.parquet", chunks)
