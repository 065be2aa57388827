"""CPU time and memory of `azmat evaluate` and `azmat train`, with ten times the input.

python benchmarks/own_ratings.py [--pairs N] [--model M]

Pairs are the sample's with one word replaced, so that each sentence is new.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from azmat.datasets.sample import SAMPLE
from azmat.datasets.semeval import read_semeval


def rated_pairs(count: int, raters: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    pairs = read_semeval(SAMPLE).dropna(subset="gold").sample(count, replace=True, random_state=0)
    vocabulary = sorted({word for text in pairs["a"] for word in text.split()})

    def vary(text: str) -> str:
        words = text.split()
        words[random.integers(len(words))] = vocabulary[random.integers(len(vocabulary))]
        return " ".join(words)

    gold = pairs["gold"].to_numpy()
    mine, *others = (gold + random.normal(size=(1 + raters, count))).clip(0, 5)
    columns = {f"rater{n + 1}": ratings.round() for n, ratings in enumerate(others)}
    texts = {side: list(map(vary, pairs[side])) for side in "ab"}
    return pd.DataFrame({**texts, "gold": gold, "mine": mine, **columns})


def measure(command: str, pairs: pd.DataFrame) -> np.ndarray:
    """CPU seconds and peak MB of the whole command, its start included."""
    with tempfile.TemporaryDirectory() as folder:
        pairs.to_csv(Path(folder, "rated.csv"), index=False)
        arguments = [sys.executable, "-m", "azmat", *command.split(), "rated.csv"]
        with subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"azmat {command} failed")
    return np.array([usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=500)
    parser.add_argument("--model", default="static")
    args = parser.parse_args()
    jobs = [
        (f"train -o mine.azmat --system {args.model}", (args.pairs, 0), (10 * args.pairs, 0)),
        (f"evaluate --workers 1 --model {args.model}", (args.pairs, 0), (10 * args.pairs, 0)),
        ("evaluate --predictions mine", (10 * args.pairs, 0), (100 * args.pairs, 0)),
        ("evaluate --predictions mine", (100, 20), (100, 200)),
    ]
    for command, *sizes in jobs:
        small, large = (measure(command, rated_pairs(*size)) for size in sizes)
        print(f"{command}, (pairs, raters) {sizes[0]} to {sizes[1]}")
        for unit, before, after in zip(("CPU s", "MB"), small, large, strict=True):
            print(f"  {before:.1f} to {after:.1f} {unit}: {after / before:.1f} times", flush=True)


if __name__ == "__main__":
    main()
