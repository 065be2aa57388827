"""Fit a plug-in to a data set's training pairs, arm by arm, save it, and pool its features.

Each seed's fit leaves out one fold, and gives that fold its features. So the ridge regression
above them, and every development figure, meet only pairs that are new to the composer.
"""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from azmat.artifacts import read_arrays, read_table, write_arrays, write_table
from azmat.compose.plugin import PluginFile, Weights
from azmat.compose.pooled import OWN_RATING, PairChunk, arm_tree, arms_of
from azmat.errors import tell
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import parsed_chunks, read_pairs
from azmat.experiment.stages.phrases import fit_composer
from azmat.files import atomic, identify, read_json, remove, sha256, write_json
from azmat.progress import progress_bar
from azmat.stats.folds import group_folds, unknown_folds
from azmat.systems import composer as system
from azmat.systems.composer import open_plugin
from azmat.systems.model_file import ModelFile
from azmat.trees.sentence import Sentence
from azmat.trees.table import read_sentences
from azmat.vectors.store import open_store
from azmat.version import __version__

SEEDS = 3


def run_fit_plugin(job: layout.Job) -> None:
    (name, data), seed = job.items, job.params["seed"]
    pairs = read_pairs(data).query("split == 'train'").dropna(subset="gold")
    target, unfinished = layout.PLUGINS / f"{name}-{data}", layout.CHECKPOINTS / f"{name}-{data}"
    if pairs.empty:
        with atomic(target) as folder:
            return write_json(folder / "fits.json", {"fits": 0})
    if data != layout.TRAINING:  # Every model scores from 0 to 5.
        low, high = read_json(layout.set_folder(data) / "about.json")["scale"]
        pairs = pairs.assign(gold=5 * (pairs["gold"] - low) / (high - low))
    file = PluginFile(job.files[name])
    plugin = open_plugin(file, open_store(job.vectors()), seed)
    sentences = read_sentences(layout.set_folder(data) / "trees")
    arms = arms_of(plugin.reads_labels)
    folds = np.zeros(len(pairs), dtype=int)
    if plugin.learns:
        folds = group_folds(unknown_folds(pairs, seed, SEEDS), SEEDS, seed)
    fits, checkpoints = int(folds.max()) + 1, unfinished / _inputs_digest(job)

    weights: dict[str, Weights] = {}
    held_out = []
    for fit in range(fits):
        for arm in arms if plugin.learns else ():
            path = checkpoints / f"{arm}-{fit}.npz"
            step = f"{name} on {data}: fit {len(weights) + 1} of {fits * len(arms)} ({arm})"
            tell(step + (", kept from an earlier run" * path.exists()))
            if not path.exists():
                write_arrays(path, _fit(plugin, pairs[folds != fit], sentences, arm, seed, fit))
            weights[f"{arm}/{fit}"] = read_arrays(path)
        fitted = {a: plugin.fitted(weights.get(f"{a}/{fit}", {}), a != "leaves") for a in arms}
        for rows, parsed in parsed_chunks(pairs[folds == fit], data):
            pooled = PairChunk(parsed, seed).pool_arms(fitted)
            held_out.append(pooled.assign(pair=rows["pair"].to_numpy()))
    features = pd.concat(held_out).set_index("pair").loc[pairs["pair"]].reset_index()

    model = _model(job, file, pairs, features, weights, fits)
    with atomic(target) as folder:
        write_json(folder / "fits.json", {"fits": fits})
        write_table(folder / "held_out.parquet", features)
        model.save(folder / f"{model.name}.azmat")
        for key, arrays in weights.items():
            write_arrays(folder / f"{key}.npz", arrays)
    remove(unfinished)


def _inputs_digest(job: layout.Job) -> str:
    """A finished fit outlives an interruption, but not a change of anything that shaped it."""
    plan = layout.PLANS / f"fit_plugin-{'-'.join(job.items)}.json"
    data = layout.set_folder(job.items[1])
    parts = [*map(sha256, (plan, data / "pairs.parquet", data / "trees")), identify(job.vectors())]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _fit(
    plugin: Any, pairs: pd.DataFrame, parsed: Mapping[str, Sentence], arm: str, seed: int, fit: int
) -> Weights:
    positions, texts = pd.factorize(pd.concat([pairs["a"], pairs["b"]]))
    sentences = [parsed[text] for text in texts]
    trees = [arm_tree(sentence, "gcg", arm, seed) for sentence in sentences]
    rated = positions.reshape(2, -1), pairs["gold"].to_numpy(dtype=float)
    return plugin.fit((sentences, trees, *rated), arm != "leaves", (seed + fit) % 2**32)


def _model(
    job: layout.Job,
    file: PluginFile,
    pairs: pd.DataFrame,
    pooled: pd.DataFrame,
    weights: dict,
    fits: int,
) -> ModelFile:
    (name, data), seed = job.items, job.params["seed"]
    scoring = pooled.filter(regex=f"^({'|'.join(system.SCORING_ARMS)}|has_phrases)")
    arms = fit_composer(pairs, scoring, job.params["phrases"]["penalties"], seed)
    source = file.path.read_bytes()
    reads = [path for path in job.files.values() if path.name.encode() in source]
    settings = {
        "features": system.FEATURES,
        system.KIND: {"file": file.path.name, "sha256": file.sha256},
        "reads": {path.as_posix(): sha256(path) for path in reads if path != file.path},
        "seed": seed,
        "fits": fits,
        "ridges": {
            arm: {"weights": f.weights, "intercept": f.intercept} for arm, f in arms.items()
        },
    }
    kept = (key for key in weights if key.startswith(system.SCORING_ARMS))
    arrays = {f"{key}/{name}": array for key in kept for name, array in weights[key].items()}
    resources = {role: identify(path) for role, path in job.folders(["parser", "vectors"]).items()}
    provenance = {"azmat": __version__, "pairs": len(pairs), **job.provenance(pairs)}
    title = name if data == layout.TRAINING else f"{name}-{data}"
    model = ModelFile(title, system.KIND, settings, arrays, resources, provenance)
    return model.having_seen(zip(pairs["a"], pairs["b"], strict=True))


def run_pool(job: layout.Job) -> None:
    """A training pair has its features from the fit that left it out; a test pair, the mean."""
    (data, name), seed = job.items, job.params["seed"]
    pairs = read_pairs(data).dropna(subset="gold")
    test, fits = pairs[pairs["split"] != "train"], []
    has_training = len(test) < len(pairs)
    folder = layout.PLUGINS / f"{name}-{data if has_training else layout.TRAINING}"
    tables = [read_table(folder / "held_out.parquet")] if has_training else []
    plugin = open_plugin(PluginFile(job.files[name]), open_store(job.vectors()), seed)
    for fit in range(read_json(folder / "fits.json")["fits"] if len(test) else 0):
        paths = {arm: folder / arm / f"{fit}.npz" for arm in arms_of(plugin.reads_labels)}
        weights = {arm: read_arrays(path) if plugin.learns else {} for arm, path in paths.items()}
        fits.append({arm: plugin.fitted(weights[arm], arm != "leaves") for arm in paths})
    for rows, parsed in progress_bar(parsed_chunks(test, data), f"{name} on {data}", unit="parts"):
        each = list(map(PairChunk(parsed, seed).pool_arms, fits))
        # No arm reads these columns. They show the spread over seeds.
        own = [table.filter(like=OWN_RATING) for table in each]
        by_seed = [table.add_prefix(f"seed.{fit}.") for fit, table in enumerate(own, 1)]
        pooled = pd.concat([system.mean_features(each), *by_seed], axis="columns")
        tables.append(pooled.assign(pair=rows["pair"].to_numpy()))
    write_table(layout.POOLED / data / f"{name}.parquet", pd.concat(tables or [pairs[["pair"]]]))
