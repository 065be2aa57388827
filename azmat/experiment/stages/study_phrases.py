"""Compare leaves, leaves with phrases, and leaves with random phrases, for every composer."""

import pandas as pd

from azmat.artifacts import read_table, write_table
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import joined_rows, read_pairs
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.predictions import prediction_table
from azmat.experiment.studies.phrases import study_phrases
from azmat.files import atomic, write_json

BUILT_IN = ("U", "G", "A", "weighted-sum", "encoder")


def run(job: Job) -> None:
    """On one public data set, or on all the user's test sets together."""
    [name], names = job.items, job.declared["sets"]
    sets = list(map(read_pairs, names))
    with atomic(layout.RESULTS / "phrases" / name) as folder:
        if not sum(map(len, sets)):
            return write_json(folder / "not-run.json", {})
        if not any("train" in set(it["split"]) for it in sets):
            names, sets = [layout.TRAINING, *names], [read_pairs(), *sets]
        for stem, table in _study(job, names, sets).items():
            write_table(folder / f"{stem}.parquet", table)


def _study(job: Job, names: list[str], sets: list[pd.DataFrame]) -> dict[str, pd.DataFrame]:
    sizes = list(map(len, sets))

    def pooled(composer: str) -> pd.DataFrame:
        paths = (
            layout.POOLED / name / f"{composer}.parquet"
            if composer in BUILT_IN
            else layout.PLUGIN_FEATURES / f"{composer}-{name}.parquet"
            for name in names
        )
        return joined_rows(list(map(read_table, paths)), sizes)

    pairs = joined_rows(sets, sizes)
    study = study_phrases(
        pairs,
        ((it, pooled(it)) for it in (*BUILT_IN, *sorted(job.params["composers"]))),
        job.params["phrases"]["penalties"],
        job.params["statistics"]["resamples"],
        job.params["statistics"]["confidence"],
        job.params["seed"],
    )
    train = study.predictions.index.isin(pairs["pair"][pairs["split"] == "train"])
    predictions = [
        prediction_table(values.index[rows], str(system), scheme, values[rows])
        for system, values in study.predictions.items()
        for scheme, rows in (("unknown", train), ("test", ~train))
    ]
    return {"effects": study.effects, "arms": study.arms, "predictions": pd.concat(predictions)}
