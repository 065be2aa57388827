"""One data set's pooled features, for the phrase study: the built-in composers', or a plug-in's."""

from pathlib import Path

import pandas as pd

from azmat.artifacts import read_arrays, read_table, write_table
from azmat.compose.composer import Composer
from azmat.compose.encoder import EncoderComposer
from azmat.compose.plugin import open_plugin
from azmat.compose.plugin_file import PluginFile
from azmat.compose.pooled import OWN_RATING, PairChunk, arms_of
from azmat.compose.role_binding import RoleBinding
from azmat.compose.subsystems import open_subsystems, read_learned
from azmat.compose.weighted_sum import WeightedSum
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import parsed_chunks, read_pairs
from azmat.experiment.stages.job import Job
from azmat.files import atomic, read_json
from azmat.progress import progress_bar
from azmat.systems.composer import mean_features
from azmat.vectors.store import open_store


def run(job: Job) -> None:
    pairs = read_pairs(job.items[0]).dropna(subset="gold")
    (_pool_plugin if job.items[1:] else _pool_built_in)(job, pairs)


def _pool_built_in(job: Job, pairs: pd.DataFrame) -> None:
    """One table per composer. The composers share each chunk's sentences and random trees."""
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


def _pool_plugin(job: Job, pairs: pd.DataFrame) -> None:
    """A training pair has its features from the fit that left it out; a test pair, the mean."""
    (data, name), seed = job.items, job.params["seed"]
    test = pairs[pairs["split"] != "train"]
    has_training = len(test) < len(pairs)
    folder = layout.PLUGINS / f"{name}-{data if has_training else layout.TRAINING}"
    tables = [read_table(folder / "held_out.parquet")] if has_training else []
    fits = _fits(job, folder) if len(test) else []
    with progress_bar(None, f"{name} on {data}", len(test)) as bar:
        for rows, parsed in parsed_chunks(test, data):
            each = list(map(PairChunk(parsed, seed).pool_arms, fits))
            # No arm reads these columns. They show the spread over seeds.
            by_seed = {
                f"seed.{fit}.{column}": table[column]
                for fit, table in enumerate(each, 1)
                for column in table
                if column.endswith(OWN_RATING)
            }
            tables.append(mean_features(each).assign(**by_seed, pair=rows["pair"].to_numpy()))
            bar.update(len(rows))
    write_table(layout.POOLED / data / f"{name}.parquet", pd.concat(tables or [pairs[["pair"]]]))


def _fits(job: Job, folder: Path) -> list[dict[str, Composer]]:
    file = PluginFile(job.files[job.items[1]])
    plugin = open_plugin(file, open_store(job.vectors()), job.params["seed"])

    def fitted(arm: str, fit: int) -> Composer:
        weights = read_arrays(folder / arm / f"{fit}.npz") if plugin.learns else {}
        return plugin.fitted(weights, arm != "leaves")

    fits = range(read_json(folder / "fits.json")["fits"])
    return [{arm: fitted(arm, fit) for arm in arms_of(plugin.reads_labels)} for fit in fits]
