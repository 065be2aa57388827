"""Train the associative matrices."""

from azmat.artifacts import write_arrays
from azmat.compose.matrices_training import train_matrices
from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.files import atomic
from azmat.trees.table import iter_sentences
from azmat.vectors.store import open_store


def run(job: Job) -> None:
    sentences = iter_sentences(layout.TREES, layout.CORPUS)
    vectors = open_store(job.vectors("A"))
    matrices = train_matrices(sentences, vectors, job.params["matrices"], job.params["seed"])
    with atomic(layout.MATRICES) as folder:
        write_arrays(folder / "model.npz", matrices.arrays())
