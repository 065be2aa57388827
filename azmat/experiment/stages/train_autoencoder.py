"""Train the unfolding recursive autoencoder."""

from azmat.artifacts import write_arrays, write_table
from azmat.compose.autoencoder_training import train_autoencoder
from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.files import atomic
from azmat.trees.table import iter_sentences
from azmat.vectors.store import open_store


def run(job: Job) -> None:
    sentences = iter_sentences(layout.TREES, layout.CORPUS)
    vectors = open_store(job.vectors("U"))
    settings, seed = job.params["autoencoder"], job.params["seed"]
    model, curve = train_autoencoder(sentences, vectors, settings, seed)
    with atomic(layout.AUTOENCODER) as folder:
        write_arrays(folder / "model.npz", model.arrays())
        write_table(folder / "loss.parquet", curve)
