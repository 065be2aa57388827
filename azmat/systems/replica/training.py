"""Training one replica model from parsed pairs, and packing any of them into a model file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from azmat.compose.autoencoder_training import train_autoencoder
from azmat.compose.matrices_training import train_matrices
from azmat.identity import identify
from azmat.systems.model_file import ModelFile
from azmat.systems.replica.blocks import Blocks
from azmat.systems.replica.features import Linear, PairFeatures, score_bounds, tree_subsystems
from azmat.systems.replica.fitting import check_capacity, fit_models
from azmat.systems.replica.scorer import Arrays, open_composers, vectors_folder
from azmat.systems.replica.svr import Fits, warn_if_unconverged
from azmat.systems.system import ParsedPair
from azmat.vectors.store import open_store
from azmat.version import __version__


def train_replica(
    name: str,
    pairs: Sequence[ParsedPair],
    gold: ArrayLike,
    folders: Mapping[str, Path],
    params: Mapping[str, Any],
) -> ModelFile:
    """The composers, too, learn from these pairs' sentences. ``params`` is all of params.yaml."""
    blocks = Blocks.every(params["blocks"])
    check_capacity(len(pairs), blocks)
    by_text = {sentence.text: sentence for pair in pairs for sentence in pair}
    sentences = [by_text[text] for text in sorted(by_text)]
    learned: dict[str, Arrays] = {subsystem: {} for subsystem in tree_subsystems(name)}
    if "U" in learned:
        vectors = open_store(vectors_folder(folders, "U"))
        model, _ = train_autoencoder(sentences, vectors, params["autoencoder"], params["seed"])
        learned["U"] = model.arrays()
    if "A" in learned:
        vectors = open_store(vectors_folder(folders, "A"))
        matrices = train_matrices(sentences, vectors, params["matrices"], params["seed"])
        learned["A"] = matrices.arrays()
    features = PairFeatures.of(pairs, open_composers(learned, folders, params))
    ratings = np.asarray(gold, dtype=float)
    linear, fits = fit_models([name], features, ratings, blocks, params["svr"])[name]
    warn_if_unconverged(name, fits)
    return model_file(name, linear, fits, learned, folders, params)


def model_file(
    name: str,
    linear: Linear,
    fits: Fits,
    learned: Mapping[str, Arrays],
    folders: Mapping[str, Path],
    params: Mapping[str, Any],
) -> ModelFile:
    """Everything that scoring needs but the parser and the word vectors."""
    arrays = {f"weights/{part.name}": weights for part, weights in linear.weights.items()}
    resources = {"parser": identify(folders["parser"])}
    for subsystem in tree_subsystems(name):
        own = dict(learned.get(subsystem, {}))
        if subsystem == "A" and name == "leaf":
            # This model reads no phrase, so its file need not carry the matrices.
            own |= {key: own[key][:0] for key in ("labels", "triples", "entries", "scales")}
        arrays |= {f"{subsystem}/{key}": array for key, array in own.items()}
        resources[f"vectors.{subsystem}"] = identify(vectors_folder(folders, subsystem))
    settings = {key: params[key] for key in ("seed", "blocks", "svr", "matrices", "autoencoder")}
    settings |= {
        "model": name,
        "intercept": linear.intercept,
        "bounds": score_bounds(params["svr"]),
    }
    provenance = {
        "azmat": __version__,
        "pairs": fits.alpha.shape[1],
        "duality_gap": float(fits.gap[0]),
        "iterations": int(fits.iterations[0]),
        "converged": bool(fits.converged[0]),
    }
    return ModelFile(name, "replica", settings, arrays, resources, provenance)
