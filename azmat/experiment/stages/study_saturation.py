"""Measure the matrices' saturation, plain and with two cures, on the training pairs only."""

import pandas as pd

from azmat.artifacts import write_table
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import parsed_chunks, read_pairs
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.predictions import prediction_table
from azmat.experiment.studies.saturation import study_saturation
from azmat.files import atomic, write_json
from azmat.vectors.store import open_store


def run(job: Job) -> None:
    with atomic(layout.RESULTS / "saturation") as folder:
        if not job.params["experiments"]["saturation"]:
            write_json(folder / "not-run.json", {"parameter": "experiments.saturation"})
            return
        pairs = read_pairs()
        parsed = [pair for _, chunk in parsed_chunks(pairs) for pair in chunk]
        vectors = open_store(job.vectors("A"))
        spectra, predictions = [], []
        for it in study_saturation(
            pairs, parsed, vectors, job.params["matrices"], job.params["seed"]
        ):
            it.spectra.insert(0, "variant", it.name)
            spectra.append(it.spectra)
            predictions.append(prediction_table(pairs["pair"], it.name, "unknown", it.predictions))
        write_table(folder / "spectra.parquet", pd.concat(spectra))
        write_table(folder / "predictions.parquet", pd.concat(predictions))
