"""Train the built-in composers, and pool their features of one data set for the phrase study."""

import pandas as pd

from azmat.artifacts import write_arrays, write_table
from azmat.compose.autoencoder import train_autoencoder
from azmat.compose.composer import Composer
from azmat.compose.encoder import EncoderComposer
from azmat.compose.matrices import train_matrices
from azmat.compose.pooled import PairChunk
from azmat.compose.role_binding import RoleBinding
from azmat.compose.subsystems import open_subsystems, read_learned
from azmat.compose.weighted_sum import WeightedSum
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import parsed_chunks, read_pairs
from azmat.files import atomic
from azmat.trees.table import iter_sentences
from azmat.vectors.store import open_store


def run_train(job: layout.Job) -> None:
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


def run_pool(job: layout.Job) -> None:
    """One table per composer. The composers share each chunk's sentences and random trees."""
    pairs = read_pairs(job.items[0]).dropna(subset="gold")
    [data], seed, vectors = job.items, job.params["seed"], open_store(job.vectors())
    folders = job.folders([f"vectors.{subsystem}" for subsystem in "UGA"])
    composers: dict[str, Composer] = {
        **open_subsystems(read_learned(layout.COMPOSERS), folders, job.params),
        "weighted-sum": WeightedSum(vectors, seed),
        "role-binding": RoleBinding(vectors, seed),
        "encoder": EncoderComposer(job.stored("encoder")),
    }
    tables: dict[str, list[pd.DataFrame]] = {name: [] for name in composers}
    for rows, parsed in parsed_chunks(pairs, data):
        chunk = PairChunk(parsed, seed)
        for name, composer in composers.items():
            pooled = chunk.pool(composer, reads_labels=name in ("A", "role-binding"))
            tables[name].append(pooled.assign(pair=rows["pair"].to_numpy()))
    with atomic(layout.POOLED / data / "built-in") as folder:
        for name, parts in tables.items():
            write_table(folder / f"{name}.parquet", pd.concat(parts or [pairs[["pair"]]]))
