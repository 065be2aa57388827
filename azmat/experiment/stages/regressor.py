"""The replica's held-out predictions: of its ablations, against C, and under other blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import prediction_table, read_pairs, write_results
from azmat.stats.folds import known_folds, unknown_folds
from azmat.systems.replica import models
from azmat.systems.replica.blocks import Blocks, NodeCosines
from azmat.systems.replica.models import (
    ABLATIONS,
    Grams,
    PairFeatures,
    Summed,
    read_features,
    summed_grams,
)
from azmat.systems.replica.svr import Gram, fit_svr, held_out, solver_table, training_masks

# The layout of params.yaml, which is the paper's unless it was changed.
PUBLISHED = "published"
# Layouts are compared at the paper's C, so that a change of svr.C does not rerun them.
PUBLISHED_C = 1.0


def run_cross_validate(job: layout.Job) -> None:
    blocks, svr, seed = Blocks.every(job.params["blocks"]), job.params["svr"], job.params["seed"]
    train, features = read_pairs(), read_features(layout.FEATURES / "replica", blocks)
    known = known_folds(train, job.params["cross_validation"]["folds"], seed)
    unknown = unknown_folds(train, seed)
    masks = np.vstack([training_masks(known), training_masks(unknown)])
    split = known.max() + 1
    schemes = {"known": (known, slice(split)), "unknown": (unknown, slice(split, None))}

    tables = []
    for model, gram in models.model_grams(ABLATIONS, features, blocks, job.stored("grams")):
        fits = fit_svr(gram, train["gold"].to_numpy(), masks, svr)
        for scheme, (folds, rows) in schemes.items():
            scores = models.clip_scores(held_out(fits.predictions[rows], folds), svr)
            tables.append(("predictions", prediction_table(train["pair"], model, scheme, scores)))
            tables.append(("solver", solver_table(model, scheme, fits, rows)))
    write_results("cross_validation", tables)


def run_study_regressor(job: layout.Job) -> None:
    """If only one of the two experiments is on, the other's tables are left out."""
    is_on = job.params["experiments"]["regulariser"] or job.params["experiments"]["widths"]
    write_results("regressor", _tables(job) if is_on else ())


def _tables(job: layout.Job) -> Iterator[tuple[str, pd.DataFrame]]:
    params, experiments = job.params, job.params["experiments"]
    blocks = Blocks.every(params["blocks"])
    train, features = read_pairs(), read_features(layout.FEATURES / "replica", blocks)
    ids, gold = train["pair"], train["gold"].to_numpy()
    folds = unknown_folds(train, params["seed"])
    masks = training_masks(folds)

    for name, gram in layout_grams(features, blocks, job.stored("grams")):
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

    losses = {name: width_losses(pairs, blocks) for name, pairs in features.cosines.items()}
    yield "widths", pd.DataFrame(losses).T.reset_index(names="subsystem")


def layout_grams(features: PairFeatures, blocks: Blocks, summed: Summed = summed_grams) -> Grams:
    """Each layout's matrix, the published one first, valid until the next is asked for."""
    _, published = next(models.model_grams(["SUGA"], features, blocks, summed))
    yield PUBLISHED, published
    # The other rule for deep nodes changes only the blocks of the last depth.
    last = blocks.where(lambda x, y: max(x, y) == blocks.max_depth)
    other = replace(last, deep_nodes="merge" if blocks.deep_nodes == "drop" else "drop")
    deep = f"deep nodes {'merged' if other.deep_nodes == 'merge' else 'dropped'}"
    for name, subsystems, removed, added in (
        ("one leaf block", "UA", blocks.of_kind("leaf"), None),
        ("near-equal depths", "UGA", blocks.where(lambda x, y: abs(x - y) > 1), None),
        (deep, "UGA", last, other),
    ):
        gram = Gram.total(published)
        for cosines in (features.cosines[subsystem] for subsystem in subsystems):
            gram.add(removed.expand(cosines), remove=True)
            if added:
                gram.add(added.expand(cosines))
        yield name, gram
        gram.release()


def width_losses(pairs: Sequence[NodeCosines], blocks: Blocks) -> dict[str, float]:
    """What widths made for balanced trees lose on real ones. Each trio of shares sums to 1."""
    assigned = (blocks.assign(pair).ravel() + 1 for pair in pairs)
    counts = np.array([np.bincount(block, minlength=len(blocks.slots) + 1) for block in assigned])
    too_deep, counts = counts[:, 0].sum(), counts[:, 1:]
    cosines, slots = too_deep + counts.sum(), len(pairs) * blocks.width
    kept = np.minimum(counts, blocks.slots).sum()
    empty = ((counts == 0) * blocks.slots).sum()
    depths = np.array([side[-1] for pair in pairs for side in (pair.depths_a, pair.depths_b)])
    return {
        "median_depth": float(np.median(depths)),
        "sentences_too_deep": float(np.mean(depths > blocks.max_depth)),
        "cosines_kept": kept / cosines,
        "cosines_too_deep": too_deep / cosines,
        "cosines_overfull": (counts.sum() - kept) / cosines,
        "slots_used": kept / slots,
        "slots_repeated": (slots - kept - empty) / slots,
        "slots_empty": empty / slots,
    }
