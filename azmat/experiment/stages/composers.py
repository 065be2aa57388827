"""The replica's composers, opened from a workspace's artifacts."""

from azmat.artifacts import read_arrays
from azmat.compose.autoencoder import Autoencoder, RecursiveEncoder
from azmat.compose.composer import Composer
from azmat.compose.head_word import HeadWord
from azmat.compose.matrices import AssociativeMatrices, Matrices
from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.files import read_json
from azmat.vectors.store import open_store


def open_composer(job: Job, subsystem: str) -> Composer:
    """U, G or A. Reads the parameters ``seed`` and ``vectors.<subsystem>``, and no others."""
    vectors = open_store(job.vectors(subsystem))
    if subsystem == "U":
        model = Autoencoder.from_arrays(read_arrays(layout.AUTOENCODER / "model.npz"))
        return RecursiveEncoder(model, vectors)
    if subsystem == "A":
        matrices = Matrices.from_arrays(read_arrays(layout.MATRICES / "model.npz"))
        return AssociativeMatrices(matrices, vectors, read_json(layout.MATRICES / "settings.json"))
    return HeadWord(vectors, job.params["seed"])
