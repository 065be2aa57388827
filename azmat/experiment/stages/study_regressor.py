"""SUGA against C and under other block layouts, holding out one training domain at a time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from azmat.artifacts import write_table
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.predictions import prediction_table
from azmat.experiment.studies.regressor import PUBLISHED, PUBLISHED_C, layout_grams
from azmat.experiment.studies.widths import width_losses
from azmat.files import atomic, write_json
from azmat.stats.folds import unknown_folds
from azmat.systems.replica.blocks import Blocks
from azmat.systems.replica.storage import read_features
from azmat.systems.replica.svr import fit_svr, held_out, solver_table, training_masks


def run(job: Job) -> None:
    """If only one of the two experiments is on, the other's tables are left out."""
    experiments = job.params["experiments"]
    with atomic(layout.RESULTS / "regressor") as folder:
        if not (experiments["regulariser"] or experiments["widths"]):
            switches = "experiments.regulariser, experiments.widths"
            write_json(folder / "not-run.json", {"parameter": switches})
            return
        tables = defaultdict(list)
        for name, table in _tables(job.params):
            tables[name].append(table)
        for name, parts in tables.items():
            write_table(folder / f"{name}.parquet", pd.concat(parts))


def _tables(params: Mapping[str, Any]) -> Iterator[tuple[str, pd.DataFrame]]:
    experiments, blocks = params["experiments"], Blocks.every(params["blocks"])
    train, features = read_pairs(), read_features(layout.FEATURES / "replica", blocks)
    ids, gold = train["pair"], train["gold"].to_numpy()
    folds = unknown_folds(train, params["seed"])
    masks = training_masks(folds)

    for name, gram in layout_grams(features, blocks):
        fitted = {}
        if name == PUBLISHED and experiments["regulariser"]:
            # One more fit, to all the pairs, gives the training curve.
            with_all = np.vstack([masks, np.ones(len(train), dtype=bool)])
            for cost in sorted(set(map(float, experiments["C_grid"]))):
                fits = fitted[cost] = fit_svr(gram, gold, with_all, {**params["svr"], "C": cost})
                for scheme, rows, scores in (
                    ("train", slice(-1, None), fits.predictions[-1]),
                    ("unknown", slice(-1), held_out(fits.predictions, folds)),
                ):
                    yield "c_curve", prediction_table(ids, "SUGA", scheme, scores).assign(C=cost)
                    yield "solver", solver_table(f"SUGA, C = {cost:g}", scheme, fits, rows)
        if not experiments["widths"]:
            return
        svr = {**params["svr"], "C": PUBLISHED_C}
        fits = fitted.get(PUBLISHED_C) or fit_svr(gram, gold, masks, svr)
        scores = held_out(fits.predictions, folds)
        yield "predictions", prediction_table(ids, name, "unknown", scores)
        yield "solver", solver_table(name, "unknown", fits, slice(len(masks)))

    losses = [{"subsystem": k, **width_losses(it, blocks)} for k, it in features.cosines.items()]
    yield "widths", pd.DataFrame(losses)
