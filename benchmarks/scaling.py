"""Time and memory of parsing, features and `static` training, with ten times the pairs.

python benchmarks/scaling.py WORKSPACE [--pairs N]     (one that has been built)

Pairs are the workspace's training pairs with one word replaced, so that each sentence is new.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from azmat.artifacts import read_table, write_table
from azmat.experiment.stages import layout
from azmat.files import read_json, write_json
from azmat.trees.table import write_sentences
from azmat.workspace.plan import plan_path
from azmat.workspace.runner import SUMMARY

STAGES = (("features", "static"), ("fit", "static"))


def more_pairs(pairs: pd.DataFrame, count: int) -> pd.DataFrame:
    chance = np.random.default_rng(0)
    train = pairs[pairs["split"] == "train"].sample(count, replace=True, random_state=0)
    vocabulary = sorted({word for text in train["a"] for word in text.split()})

    def vary(text: str) -> str:
        words = text.split()
        words[chance.integers(len(words))] = vocabulary[chance.integers(len(vocabulary))]
        return " ".join(words)

    train = train.assign(a=train["a"].map(vary), b=train["b"].map(vary))
    return train.assign(pair=range(count))


def measure(workspace: Path, count: int, shards: int) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pairs = more_pairs(read_table(workspace / layout.PAIRS), count)
        write_table(folder / layout.PAIRS, pairs)
        texts = pd.DataFrame({"text": sorted({*pairs["a"], *pairs["b"]})})
        write_table(folder / layout.SENTENCES, texts)
        write_table(folder / layout.set_folder(layout.STRUCTURE) / "pairs.parquet", pairs[:0])
        write_sentences(folder / layout.set_folder(layout.STRUCTURE) / "trees/0.parquet", [])
        (folder / layout.RAW).symlink_to(workspace / layout.RAW)
        parse = read_json(workspace / plan_path("parse", "0"))
        parse["params"]["parser"]["shards"] = list(range(shards))
        # Each job clears away the data sets that have no plan.
        write_json(folder / plan_path("parse", layout.STRUCTURE), {})
        jobs = {("parse", str(shard)): parse for shard in range(shards)}
        jobs |= {job: read_json(workspace / plan_path(*job)) for job in STAGES}
        for job, plan in jobs.items():
            write_json(folder / plan_path(*job), plan)
            subprocess.run([sys.executable, "-m", "azmat", "stage", *job], cwd=folder, check=True)
        rows = pd.read_csv(folder / SUMMARY, sep="\t")
    stages = rows.groupby(rows["job"].str.partition("-")[0])
    return stages.agg({"cpu_seconds": "sum", "peak_mib": "max"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--pairs", type=int, default=10_000)
    args = parser.parse_args()
    small = measure(args.workspace.resolve(), args.pairs, shards=1)
    large = measure(args.workspace.resolve(), 10 * args.pairs, shards=10)
    print(pd.concat({"1x": small, "10x": large, "ratio": (large / small).round(2)}, axis=1))


if __name__ == "__main__":
    main()
