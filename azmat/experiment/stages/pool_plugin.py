"""One data set's pooled features under a plug-in. A test pair gets the mean over its fits."""

from pathlib import Path

import pandas as pd

from azmat.artifacts import read_arrays, read_table, write_table
from azmat.compose.plugin import Weights, open_plugin
from azmat.compose.plugin_file import PluginFile
from azmat.compose.pooled import OWN_RATING, PairChunk, arms_of
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import parsed_chunks, read_pairs
from azmat.experiment.stages.job import Job
from azmat.files import read_json
from azmat.progress import progress_bar
from azmat.systems.composer import mean_features
from azmat.vectors.store import open_store


def run(job: Job) -> None:
    (name, data), seed = job.items, job.params["seed"]
    pairs = read_pairs(data).dropna(subset="gold")
    test = pairs[pairs["split"] != "train"]
    has_training = len(test) < len(pairs)
    folder = layout.PLUGINS / f"{name}-{data if has_training else layout.TRAINING}"
    tables = [read_table(folder / "held_out.parquet")] if has_training else []

    if len(test):
        plugin = open_plugin(PluginFile(job.files[name]), open_store(job.vectors()), seed)

        def weights(path: Path) -> Weights:
            return read_arrays(path) if plugin.learns else {}

        fits = [
            {
                arm: plugin.fitted(weights(folder / arm / f"{fit}.npz"), arm != "leaves")
                for arm in arms_of(plugin.reads_labels)
            }
            for fit in range(read_json(folder / "fits.json")["fits"])
        ]
        with progress_bar(None, f"{name} on {data}", len(test)) as bar:
            for rows, parsed in parsed_chunks(test, data):
                chunk = PairChunk(parsed, seed)
                each = [chunk.pool_arms(composers) for composers in fits]
                # No arm reads these columns. They show the spread over seeds.
                by_seed = {
                    f"seed.{fit}.{column}": table[column]
                    for fit, table in enumerate(each, 1)
                    for column in table
                    if column.endswith(OWN_RATING)
                }
                tables.append(mean_features(each).assign(**by_seed, pair=rows["pair"].to_numpy()))
                bar.update(len(rows))
    table = pd.concat(tables) if tables else pairs[["pair"]]
    write_table(layout.POOLED / data / f"{name}.parquet", table)
