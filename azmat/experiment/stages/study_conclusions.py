"""Judge the paper's conclusions from the replica alone, so that a sweep need not build the rest."""

import pandas as pd

from azmat.artifacts import read_table
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs
from azmat.experiment.stages.job import Job
from azmat.experiment.studies.conclusions import SCHEMES, judge_conclusions
from azmat.experiment.studies.scores import Scores
from azmat.files import write_json


def run(job: Job) -> None:
    held_out = read_table(layout.RESULTS / "cross_validation" / "predictions.parquet")
    predictions = pd.concat([held_out, read_table(layout.PREDICTIONS / "replica-semeval.parquet")])
    schemes = {
        scheme: Scores(
            read_pairs("semeval" if scheme == "test" else layout.TRAINING),
            predictions[predictions["scheme"] == scheme],
            job.params,
        )
        for scheme in SCHEMES
    }
    conclusions = judge_conclusions(schemes, job.params["data"]["source"] == "sample")
    verdicts = {name: conclusion.verdict for name, conclusion in conclusions.items()}
    r = schemes["test"].r("SUGA").value
    write_json(layout.RESULTS / "conclusions.json", verdicts | {"SUGA_r": r and round(r, 4)})
