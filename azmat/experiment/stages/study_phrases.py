"""Compare leaves, leaves with phrases, and leaves with random phrases, for every composer."""

import pandas as pd

from azmat.artifacts import read_table, write_table
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.predictions import prediction_table
from azmat.experiment.studies.phrases import study_phrases

BUILT_IN = {
    "U": layout.FEATURES / "pooled" / "U.parquet",
    "G": layout.FEATURES / "pooled" / "G.parquet",
    "A": layout.FEATURES / "pooled" / "A.parquet",
    "weighted-sum": layout.FEATURES / "pooled" / "weighted-sum.parquet",
    "encoder": layout.FEATURES / "contextual" / "pooled.parquet",
}


def run(job: Job) -> None:
    paths = dict(BUILT_IN)
    for name in sorted(job.params["composers"]):
        paths[name] = layout.PLUGIN_FEATURES / f"{name}.parquet"
    pairs = read_pairs()
    study = study_phrases(
        pairs,
        ((name, read_table(path)) for name, path in paths.items()),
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
    folder = layout.RESULTS / "phrases"
    write_table(folder / "effects.parquet", study.effects)
    write_table(folder / "arms.parquet", study.arms)
    write_table(folder / "predictions.parquet", pd.concat(predictions))
