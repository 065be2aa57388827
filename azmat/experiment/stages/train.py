"""Train the associative matrices, or the unfolding recursive autoencoder."""

from azmat.artifacts import write_arrays, write_table
from azmat.compose.autoencoder import train_autoencoder
from azmat.compose.matrices import train_matrices
from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.files import atomic
from azmat.trees.table import iter_sentences
from azmat.vectors.store import open_store


def run(job: Job) -> None:
    [name] = job.items
    vectors = open_store(job.vectors("A" if name == "matrices" else "U"))
    given = iter_sentences(layout.TREES, layout.CORPUS), vectors, job.params[name]
    with atomic(layout.COMPOSERS / name) as folder:
        if name == "matrices":
            arrays = train_matrices(*given, job.params["seed"]).arrays()
        else:
            model, curve = train_autoencoder(*given, job.params["seed"])
            arrays = model.arrays()
            write_table(folder / "loss.parquet", curve)
        write_arrays(folder / "model.npz", arrays)
