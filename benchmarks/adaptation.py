"""Whether `train --from` beats training from nothing, and the model that it starts from.

python benchmarks/adaptation.py [RATED_FILE ...] [--draws 5]

The shipped model has seen all of SemEval 2012-2014, so some of those domains are tried with a
starting model that is fitted to a sample of the others. Files, such as SICK's training set, are
tried with the shipped model. Each figure is Pearson's r on the domain's other pairs, as a mean over
draws.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import azmat
from azmat.datasets.semeval import fetch_semeval
from azmat.settings import default_params
from azmat.stats.folds import SENTENCE_FOLDS, known_folds
from azmat.systems.additive.features import Features, concatenate
from azmat.systems.additive.formula import Formula
from azmat.systems.additive.scorer import AdditiveScorer
from azmat.systems.additive.system import Start, fit_additive
from azmat.systems.system import prepare_pairs
from azmat.tables.reader import read_rated

HELD_OUT = ("deft-forum", "images", "tweet-news")
SIZES = (50, 100, 200)
STARTING_PAIRS, MOST_PAIRS = 3000, 1000


def sampled(pairs: pd.DataFrame, most: int) -> pd.DataFrame:
    pairs = pairs[["a", "b", "gold", "domain"]].sample(min(len(pairs), most), random_state=0)
    return pairs.assign(dataset=pairs["domain"], purpose="ratings")


def features_of(scorer: AdditiveScorer, pairs: pd.DataFrame) -> Features:
    texts = list(zip(pairs["a"], pairs["b"], strict=True))
    return concatenate(list(scorer.extractor.batches(prepare_pairs(scorer.prepare, texts))))


def fit(features: Features, pairs: pd.DataFrame, start: Start, folds: int) -> Formula:
    """As `azmat train` does, from features that are extracted only once."""
    bounds, penalties = (
        (pairs["gold"].min(), pairs["gold"].max()),
        default_params()["static"]["penalties"],
    )
    return fit_additive(
        lambda: [features], pairs, known_folds(pairs, folds, 0), penalties, bounds, start
    ).formula


def domains(
    scorer: AdditiveScorer, files: list[Path]
) -> Iterator[tuple[str, pd.DataFrame, Formula]]:
    """Each with a starting model that has not seen it."""
    semeval = sorted(fetch_semeval().glob("STS201[234]-*/STS.input.*.txt"))
    pairs = pd.concat(read_rated(it)[["a", "b", "gold", "domain"]] for it in semeval)
    others = sampled(pairs[~pairs["domain"].isin(HELD_OUT)], STARTING_PAIRS)
    start = fit(features_of(scorer, others), others, Start(conflicts=scorer.formula.conflicts), 2)
    for name in HELD_OUT:
        yield name, sampled(pairs[pairs["domain"] == name], MOST_PAIRS), start
    for file in files:
        yield file.stem, sampled(read_rated(file), MOST_PAIRS), scorer.formula


def main(files: list[Path], draws: int) -> None:
    scorer = azmat.load("static")._scorer
    assert isinstance(scorer, AdditiveScorer)
    print("domain        ratings  start  nothing  adapted  draws below start")
    for name, pairs, start in domains(scorer, files):
        features, gold = features_of(scorer, pairs), pairs["gold"].to_numpy()
        starts = Start(conflicts=start.conflicts), Start(start.words, start.curves, start.conflicts)
        for size in SIZES:
            r = []
            for draw in range(draws):
                order = np.random.default_rng(draw).permutation(len(pairs))
                rated, unseen = order < size, order >= max(SIZES)
                own = features.select(rated), pairs[rated]
                formulas = start, *(fit(*own, it, SENTENCE_FOLDS) for it in starts)
                scores = [it.predict(features)[unseen] for it in formulas]
                r.append(np.corrcoef(gold[unseen], scores)[0, 1:])
            means = "".join(f"{it:9.3f}" for it in np.mean(r, axis=0))
            worse = sum(adapted < first for first, _, adapted in r)
            print(f"{name:14}{size:5}{means}  {worse} of {draws}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--draws", type=int, default=5)
    main(**vars(parser.parse_args()))
