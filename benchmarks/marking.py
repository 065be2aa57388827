"""How marking's CPU time grows at ten times the input, and what a second run saves.

    python benchmarks/marking.py [--model M]

The texts are the sample's sentences, joined at random.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import azmat
from azmat.datasets.sample import SAMPLE
from azmat.datasets.semeval import read_semeval
from azmat.tasks.mark import marking


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="entailment")
    model = azmat.load(parser.parse_args().model)
    pairs, draws = read_semeval(SAMPLE), np.random.default_rng(0)
    ideas, told = pairs["a"][:44].tolist(), pairs["b"][:44].tolist()

    def seconds(title: str, responses: Any, **options: Any) -> float:
        start = time.process_time()
        azmat.mark(responses, model=model, workers=1, **options)
        print(f"{title}: {(spent := time.process_time() - start):.1f} s", flush=True)
        return spent

    def recall(sentences: int, pool: Any) -> str:
        # Numbered, so that no sentence is found already encoded.
        return " ".join(
            f"{draws.integers(10**6)}: {text}" for text in draws.choice(pool, sentences)
        )

    def growth(title: str, small: Any, large: Any, **options: Any) -> None:
        first = seconds(f"a tenth of {title}", small, **options)
        print(f"  growth: {seconds(title, large, **options) / first:.1f}")

    with tempfile.TemporaryDirectory() as folder:
        marking.cache_folder = lambda: Path(folder)  # The user's own stays as it is.
        seconds("loading", ["It rained."], reference="It snowed.")
        answers = pd.DataFrame({"item": np.arange(330) % 10})
        answers["answer"] = [recall(1, told[item : item + 2]) for item in answers["item"]]
        key = pd.DataFrame({"item": np.arange(10), "reference": ideas[:10]})
        growth("300 answers", answers[:30], answers[30:], key=key, by="item")
        answers["mark"] = [*draws.choice(["correct", "incorrect"], 230), *[""] * 100]
        seconds("the same again, with 200 marks", answers[30:], key=key, by="item", marks="mark")
        recalls = [recall(12, told) for _ in range(33)]
        growth("30 recalls by 44 ideas", recalls[:3], recalls[3:], ideas=ideas)
        words = recall(4000, pairs["b"]).split()
        short, long = " ".join(words[:2000]), " ".join(words[2000:22_000])
        growth("20,000 words by 44 ideas", [short], [long], ideas=ideas)
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


if __name__ == "__main__":
    main()
