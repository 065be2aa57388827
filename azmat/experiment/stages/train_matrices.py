"""Train the associative matrices."""

from azmat.artifacts import write_arrays
from azmat.compose.matrices_training import train_matrices
from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.training_text import TrainingText
from azmat.files import atomic
from azmat.vectors.store import open_store


def run(job: Job) -> None:
    settings = job.params["matrices"]
    vectors = open_store(job.vectors("A"))
    matrices = train_matrices(TrainingText(), vectors, settings, job.params["seed"])
    with atomic(layout.MATRICES) as folder:
        write_arrays(folder / "model.npz", matrices.arrays())
