"""What each group of features gains for `static` or `contextual`, on development data alone.

    python benchmarks/ablations.py [--workspace .] [--system static] [--folds 3] [--only WORD ...]

It needs a workspace whose features are built. Each fold holds out whole SemEval domains and whole
families of STS3k and PAWS, and refits all that is learned. With --folds 11 they are the pipeline's.
A gain is the figure with the group minus the figure without it.
"""

import argparse
import os
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs
from azmat.stats.correlation import spearman, summarise
from azmat.stats.folds import domain_folds, group_folds
from azmat.systems.additive.features import Columns, Features, concatenate, read_features
from azmat.systems.additive.system import Start, fit_additive

PENALTY = 0.001
# The beginnings of the names of each group's columns.
GROUPS = {
    "all conflicts": ("sign.",),
    "role and modifier swaps": ("sign.role", "sign.modifier"),
    "word class": ("sign.word class",),
    "word order": ("sign.word order",),
    "negation and opposites": ("sign.negation", "sign.opposites"),
    "scales of moves": ("scale.move",),
    "WordNet and spelling of words": ("match.relation",),
    "slots and roles of words": ("match.slot", "weight.slot", "weight.role", "match.context"),
    "numbers and names": ("match.number", "match.name", "numbers", "names"),
    "predicates and arguments": ("predicates", "arguments"),
    "sentence vectors and spelling": ("sentence vectors", "spelling"),
    "the encoder": ("match.encoder", "weight.encoder", "scale.move.encoder", "encoder's"),
}


def without(features: Features, group: tuple[str, ...]) -> Features:
    def blanked(columns: Columns) -> Columns:
        return {name: column * (not name.startswith(group)) for name, column in columns.items()}

    return Features(features.lengths, blanked(features.words), blanked(features.pairs))


def figures(features: Features, pairs: pd.DataFrame, count: int) -> np.ndarray:
    """SemEval's weighted mean r, STS3k's adversarial ρ and PAWS's AUC, all held out."""
    is_rated = pairs["purpose"] == "ratings"
    folds = domain_folds(pairs["domain"][is_rated])
    folds = folds if count > folds.max() else group_folds(folds, count, seed=0)
    folds = np.append(folds, pairs["family"][~is_rated].astype(int) % (folds.max() + 1))
    fit = fit_additive(lambda: [features], pairs, folds, [PENALTY], (0, 5), Start())
    pairs = pairs.assign(score=fit.held_out)
    rated, paws = pairs[is_rated], pairs.query("dataset == 'paws'")
    adversarial = pairs.query("part == 'adversarial'")
    summary = summarise(rated["gold"].to_numpy(), rated["score"].to_numpy(), list(rated["domain"]))
    rho = spearman(adversarial["gold"], adversarial["score"])
    return np.array([summary.weighted_mean, rho, roc_auc_score(paws["gold"] > 0, paws["score"])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workspace", type=Path, default=Path())
    parser.add_argument("--system", choices=("static", "contextual"), default="static")
    parser.add_argument("--folds", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=[""], help="words in a group's name")
    args = parser.parse_args()
    os.chdir(args.workspace)
    parts = read_pairs().assign(purpose="ratings"), read_pairs(layout.STRUCTURE)
    pairs = pd.concat(parts, ignore_index=True)
    features = concatenate(list(read_features(layout.FEATURES / args.system / "features.parquet")))
    whole = figures(features, pairs, args.folds)
    print("| | SemEval r | Adversarial ρ | PAWS AUC |\n|---|---|---|---|")
    print(f"| `{args.system}` |", *(f"{figure:.4f} |" for figure in whole), flush=True)
    for name, group in GROUPS.items():
        is_used = any(column.startswith(group) for column in features.words | features.pairs)
        if is_used and any(word in name for word in args.only):
            gains = whole - figures(without(features, group), pairs, args.folds)
            print(f"| {name} |", *(f"{gain:+.4f} |" for gain in gains), flush=True)


if __name__ == "__main__":
    main()
