"""Score one data set's test pairs with one system's saved models."""

from pathlib import Path

import numpy as np
import pandas as pd

from azmat.artifacts import write_table
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import prediction_table
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.system_inputs import testing_of
from azmat.files import files_under
from azmat.systems.model_file import ModelFile
from azmat.systems.training import predict
from azmat.text import chunked


def run(job: Job) -> None:
    (name, data), system, test = job.items, job.module.SYSTEM, testing_of(job)
    paths = files_under(Path(job.declared["model"]))
    files = [ModelFile.read(path) for path in paths if path.suffix == ".azmat"]
    if test.pairs.empty:
        scores = {name: np.empty(0)}
    elif system.open_all:
        chunks = list(map(system.open_all(files, test.resources), chunked(test.texts)))
        scores = {model: np.concatenate([chunk[model] for chunk in chunks]) for model in chunks[0]}
    else:
        scores = {file.name: predict(system, file, test) for file in files}
    ids = test.pairs["pair"]
    tables = [prediction_table(ids, model, "test", values) for model, values in scores.items()]
    write_table(layout.PREDICTIONS / f"{name}-{data}.parquet", pd.concat(tables))
