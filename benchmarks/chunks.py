"""The chunk aligner's F1 on interpretable STS, from raw text, and what `score --explain` costs.

python -m benchmarks.chunks f1
python -m benchmarks.chunks cost [--pairs 3000] [--model static]

`f1` cross-validates on the task's training pairs.
`cost` gives the CPU time of each command in a new process, loading included.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from azmat.datasets.semeval import fetch_semeval
from azmat.stats.folds import group_folds, sentence_groups
from azmat.tables.reader import read_rated
from azmat.tasks.explain.explaining import chunk
from scripts.ists import f1_scores, token_links
from scripts.train_aligner import MODELS, fit_aligner, training_data


def f1() -> None:
    gold, accounts = training_data(*MODELS, "entailment")
    folds = group_folds(
        sentence_groups([pair.a for pair in gold], [pair.b for pair in gold]), 5, seed=0
    )
    found = {}
    for fold in np.unique(folds):
        inside, outside = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        shown = [[accounts[model][i] for i in inside] for model in MODELS]
        network = fit_aligner([gold[i] for i in inside], shown)
        for model, each in accounts.items():
            for i, chunked in zip(outside, chunk([each[i] for i in outside], network), strict=True):
                found[model, int(i)] = token_links(chunked)
    for model, domain in product(accounts, sorted({pair.domain for pair in gold})):
        rows = [i for i, pair in enumerate(gold) if pair.domain == domain]
        alignment, full = f1_scores([gold[i] for i in rows], [found[model, i] for i in rows])
        print(f"{model:12}{domain:10}alignment {alignment:.3f}  full {full:.3f}")


def cost(pairs: int, model: str) -> None:
    files = sorted(fetch_semeval().glob("STS201[234]-*/STS.input.*.txt"))
    table = pd.concat(read_rated(file)[["a", "b"]] for file in files).sample(pairs, random_state=0)
    with tempfile.TemporaryDirectory() as folder:
        source, page = Path(folder, "pairs.csv"), Path(folder, "page.html")
        table.to_csv(source, index=False)
        command = [sys.executable, "-m", "azmat", "score", str(source), "--model", model]
        plain = None
        for name, flags in (
            ("plain", []),
            ("--explain", ["--explain"]),
            ("page", ["-o", str(page)]),
        ):
            before = cpu_seconds()
            subprocess.run([*command, "--workers", "1", *flags], capture_output=True, check=True)
            seconds = cpu_seconds() - before
            plain = plain or seconds
            print(f"{name:10}{seconds:6.1f} s  {seconds / plain:.2f} times")


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("f1", "cost"))
    parser.add_argument("--pairs", type=int, default=3000)
    parser.add_argument("--model", default="static")
    args = parser.parse_args()
    if args.what == "f1":
        f1()
    else:
        cost(args.pairs, args.model)
