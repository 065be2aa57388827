"""Group G's cosines by depth, by category or by both, on the training pairs only."""

import pandas as pd

from azmat.artifacts import write_table
from azmat.compose.head_word import HeadWord
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import parsed_chunks, read_pairs
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.predictions import prediction_table
from azmat.experiment.studies.grouping import study_grouping
from azmat.files import atomic, write_json
from azmat.vectors.store import open_store


def run(job: Job) -> None:
    with atomic(layout.RESULTS / "grouping") as folder:
        if not job.params["experiments"]["grouping"]:
            write_json(folder / "not-run.json", {"parameter": "experiments.grouping"})
            return
        seed, statistics = job.params["seed"], job.params["statistics"]
        pairs = read_pairs()
        study = study_grouping(
            HeadWord(open_store(job.vectors("G")), seed),
            pairs,
            (parsed for _, parsed in parsed_chunks(pairs)),
            job.params["phrases"]["penalties"],
            statistics["resamples"],
            statistics["confidence"],
            seed,
        )
        predictions = [
            prediction_table(pairs["pair"], grouping, "unknown", values)
            for grouping, values in study.predictions.items()
        ]
        write_table(folder / "predictions.parquet", pd.concat(predictions))
        write_table(folder / "depth_pairs.parquet", study.depth_pairs)
