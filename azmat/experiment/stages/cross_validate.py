"""Cross-validate SUGA and its four ablations, on known and on unknown domains."""

import numpy as np
import pandas as pd

from azmat.artifacts import write_table
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import prediction_table, read_pairs
from azmat.experiment.stages.job import Job
from azmat.files import atomic
from azmat.stats.folds import known_folds, unknown_folds
from azmat.systems.replica.blocks import Blocks
from azmat.systems.replica.features import ABLATIONS, clip_scores, read_features
from azmat.systems.replica.fitting import model_grams
from azmat.systems.replica.svr import fit_svr, held_out, solver_table, training_masks


def run(job: Job) -> None:
    blocks, svr, seed = Blocks.every(job.params["blocks"]), job.params["svr"], job.params["seed"]
    train, features = read_pairs(), read_features(layout.FEATURES / "replica", blocks)
    known = known_folds(train, job.params["cross_validation"]["folds"], seed)
    unknown = unknown_folds(train, seed)
    masks = np.vstack([training_masks(known), training_masks(unknown)])
    split = known.max() + 1
    schemes = {"known": (known, slice(split)), "unknown": (unknown, slice(split, None))}

    predictions, solver = [], []
    for model, gram in model_grams(ABLATIONS, features, blocks, job.stored("grams")):
        fits = fit_svr(gram, train["gold"].to_numpy(), masks, svr)
        for scheme, (folds, rows) in schemes.items():
            scores = clip_scores(held_out(fits.predictions[rows], folds), svr)
            predictions.append(prediction_table(train["pair"], model, scheme, scores))
            solver.append(solver_table(model, scheme, fits, rows))
    with atomic(layout.RESULTS / "cross_validation") as folder:
        write_table(folder / "predictions.parquet", pd.concat(predictions))
        write_table(folder / "solver.parquet", pd.concat(solver))
