"""Our SVR over all of SUGA's cross-validation folds, against scikit-learn's.

    python benchmarks/svr.py [--workspace .] [--pairs N] [--cap SECONDS]

It needs a workspace whose features are built. Our time includes the Gram matrix. scikit-learn
fits one known-domain fold only, on one core (it can use no more), and that time is multiplied by
the number of folds. If the cap stops it, the ratio is a lower bound.
"""

import argparse
import multiprocessing
import os
import time
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info

from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs
from azmat.settings import default_params
from azmat.stats.folds import known_folds, unknown_folds
from azmat.systems.replica.blocks import Blocks
from azmat.systems.replica.models import parts_of, read_features
from azmat.systems.replica.svr import Gram, fit_svr, training_masks


def fit_reference(
    path: Path, gold: np.ndarray, mask: np.ndarray, svr: dict[str, Any], pipe: Connection
) -> None:
    from sklearn.svm import SVR

    features = np.load(path, mmap_mode="r")
    training = features[mask].astype(np.float64)
    model = SVR(kernel="linear", C=svr["C"], epsilon=svr["epsilon"], cache_size=1000)
    pipe.send("ready")
    start = time.perf_counter()
    model.fit(training, gold[mask])
    pipe.send(time.perf_counter() - start)
    pipe.send(features[~mask].astype(np.float64) @ model.coef_[0] + model.intercept_[0])


def time_reference(
    features: np.ndarray, gold: np.ndarray, mask: np.ndarray, svr: dict[str, Any], cap: float
) -> tuple[float, np.ndarray | None]:
    """Seconds and held-out predictions; or the cap and None. Loading the data is not timed."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "features.npy"
        np.save(path, features)
        child = context.Process(target=fit_reference, args=(path, gold, mask, svr, theirs))
        child.start()
        theirs.close()
        try:
            ours.recv()
            return (ours.recv(), ours.recv()) if ours.poll(cap) else (cap, None)
        finally:
            child.kill()
            child.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workspace", type=Path, default=Path())
    parser.add_argument("--pairs", type=int, help="use only the first N training pairs")
    parser.add_argument("--cap", type=float, default=600, help="seconds for scikit-learn's fold")
    args = parser.parse_args()
    os.chdir(args.workspace)

    params = default_params()
    blocks, svr, seed = Blocks.every(params["blocks"]), params["svr"], params["seed"]
    train = read_pairs()[: args.pairs]
    cached = read_features(layout.FEATURES / "replica", blocks)[: args.pairs]
    features = np.hstack([cached.columns(it, blocks) for it in parts_of("SUGA")], dtype=np.float16)
    gold = train["gold"].to_numpy()
    folds = (
        known_folds(train, params["cross_validation"]["folds"], seed),
        unknown_folds(train, seed),
    )
    masks = np.vstack([training_masks(it) for it in folds])
    threads = max(pool["num_threads"] for pool in threadpool_info())
    print(f"{len(features):,} pairs, {features.shape[1]:,} features, {len(masks)} folds")

    start = time.perf_counter()
    fits = fit_svr(Gram.of(features), gold, masks, svr)
    ours = time.perf_counter() - start
    print(
        f"ours, all folds, {threads} thread(s): {ours:.1f} s; largest duality gap "
        f"{fits.gap.max():.1e}; {fits.converged.sum()} of {len(masks)} converged",
        flush=True,
    )
    theirs, predictions = time_reference(features, gold, masks[0], svr, args.cap)
    ratio = theirs * len(masks) / ours
    if predictions is None:
        print(f"scikit-learn, one fold: unfinished after {theirs:.0f} s")
        print(f"ours is at least {ratio:.0f} times faster, counting that time for each fold")
    else:
        difference = np.abs(predictions - fits.predictions[0, ~masks[0]]).max()
        print(f"scikit-learn, one fold: {theirs:.1f} s; predictions differ by <= {difference:.3f}")
        print(f"ours is {ratio:.0f} times faster, counting that time for each fold")


if __name__ == "__main__":
    main()
