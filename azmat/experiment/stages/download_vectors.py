"""Download: a store for each set of word vectors in use."""

from dataclasses import asdict
from functools import partial

from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.files import atomic, write_json
from azmat.identity import identify
from azmat.resources.cache import install
from azmat.resources.own import install_own
from azmat.resources.vector_import.importing import import_vectors
from azmat.resources.word_vectors import fetch_vectors


def run(job: Job) -> None:
    names = set(job.params["vectors"].values()) - {"default"}
    # The folder is replaced whole, so that a store no longer in use does not linger.
    with atomic(layout.VECTORS) as stores:
        # The user's files first: a bad line in one should not wait for a long download.
        for name in sorted(names & job.files.keys()):
            install_own("vectors", job.files[name], import_vectors, stores / name)
        for name in sorted(names - job.files.keys()):
            install(partial(fetch_vectors, name), stores / name)
    # Stages depend on these, so that new vectors for one subsystem leave the others alone.
    for subsystem in job.params["vectors"]:
        identity = identify(job.vectors(subsystem))
        write_json(layout.RAW / "vectors-in-use" / f"{subsystem}.json", asdict(identity))
