"""How the time and memory of `score`, `evaluate` and `train` grow at ten times the pairs.

python benchmarks/growth.py [--model entailment] [--pairs 200]

The pairs are drawn from SemEval's training set. Every run is a new process on one core, and its
time is CPU time, loading included. marking.py does the same for `mark`.
"""

import argparse
import tempfile
from pathlib import Path

from lists import run

from azmat.datasets import semeval


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="entailment")
    parser.add_argument("--pairs", type=int, default=200)
    args = parser.parse_args()
    rated = semeval.read_semeval(semeval.fetch_semeval()).query("split == 'train'")
    pairs = rated[["a", "b", "gold"]].sample(10 * args.pairs, random_state=0)
    with tempfile.TemporaryDirectory() as name:
        file, scoring = Path(name, "pairs.csv"), ("--model", args.model, "--workers", 1)
        commands = {
            "score": (*scoring, "-o", Path(name, "scored.csv")),
            "evaluate": scoring,
            "train": ("--system", args.model, "-o", Path(name, "trained.azmat")),
        }
        for command, flags in commands.items():
            costs = []
            for size in (args.pairs, len(pairs)):
                pairs[:size].to_csv(file, index=False)
                costs.append(
                    run(f"{command}, {size:,} pairs", "-m", "azmat", command, file, *flags)
                )
            time, memory = (large / small for small, large in zip(*costs, strict=True))
            print(f"  time grows {time:.1f} times, and memory {memory:.1f}")


if __name__ == "__main__":
    main()
