"""Fit every composer's arms: leaves, leaves with phrases, and leaves with random phrases."""

import re
from collections.abc import Mapping

import pandas as pd

from azmat.artifacts import read_table, write_table
from azmat.compose.pooled import OWN_RATING
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import joined_rows, prediction_table, read_pairs
from azmat.experiment.stages.job import Job
from azmat.experiment.studies.arms import MEAN, RATING_SCALE, SEED_KEYS, fit_arms
from azmat.files import atomic, read_json, write_json

BUILT_IN = ("U", "G", "A", "weighted-sum", "role-binding", "encoder")


def run(job: Job) -> None:
    """On one public data set, or on all the user's test sets together."""
    [name], sets = job.items, study_sets(job.declared["sets"])
    with atomic(layout.RESULTS / "phrases" / name) as folder:
        if not sets:
            return write_json(folder / "not-run.json", {})
        for stem, table in _study(job, sets).items():
            write_table(folder / f"{stem}.parquet", table)


def _study(job: Job, sets: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    sizes = list(map(len, sets.values()))

    def pooled(composer: str) -> pd.DataFrame:
        file = f"{'built-in/' * (composer in BUILT_IN)}{composer}.parquet"
        return joined_rows([read_table(layout.POOLED / name / file) for name in sets], sizes)

    pairs = joined_rows(list(sets.values()), sizes)
    # The arms learn the scale of the first set, which has the training pairs.
    first = next(iter(sets))
    about = {} if first == layout.TRAINING else read_json(layout.set_folder(first) / "about.json")
    arms, penalties = fit_arms(
        pairs,
        ((name, pooled(name)) for name in (*BUILT_IN, *sorted(job.params["composers"]))),
        job.params["phrases"]["penalties"],
        job.params["seed"],
        about.get("scale", RATING_SCALE),
    )
    train = arms.index.isin(pairs["pair"][pairs["split"] == "train"])
    predictions = [
        prediction_table(values.index[rows], str(system), scheme, values[rows])
        for system, values in arms.items()
        for scheme, rows in (("unknown", train), ("test", ~train))
    ]
    networks = {name: pooled(name) for name in sorted(job.params["composers"])}
    return {
        "predictions": pd.concat(predictions),
        "own_ratings": own_ratings(networks),
        "penalties": pd.DataFrame(penalties.items(), columns=["system", "penalty"]),
    }


def own_ratings(pooled: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Columns pair, rating, composer, arm and seed, from each composer's pooled features."""
    tables = [
        table[["pair"]]
        .assign(rating=table[column], composer=name, arm=found[2], seed=found[1] or MEAN)
        .dropna()
        for name, table in pooled.items()
        for column in table
        if (found := re.fullmatch(rf"(?:seed\.(\d+)\.)?([\w-]+)\.{OWN_RATING}", str(column)))
    ]
    return pd.concat(tables) if tables else pd.DataFrame(columns=["pair", "rating", *SEED_KEYS])


def study_sets(names: list[str]) -> dict[str, pd.DataFrame]:
    """These sets, after the training pairs if they have none of their own; empty if they are."""
    sets = {name: read_pairs(name) for name in names}
    splits = {split for pairs in sets.values() for split in pairs["split"]}
    if not splits:
        return {}
    return sets if "train" in splits else {layout.TRAINING: read_pairs(), **sets}
