"""Time `matrix` against sentence-transformers and `match` against parsing, and check its recall.

python benchmarks/lists.py [--only matrix|match] [--model static] [--recall 200]

Needs SemEval, SICK and PAWS, and `pip install sentence-transformers` for that comparison. Every
run is a new process on one core, and its time is CPU time, loading included.
"""

import argparse
import random
import re
import resource
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
from scoring import measure

from azmat.datasets import semeval, sick, structure
from azmat.resources.word_vectors import fetch_spacy_model
from azmat.resources.wordnet import fetch_wordnet
from azmat.text import normalise, sentence_problem

TOP = 5
READ = """
import sys
from pathlib import Path
texts = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
"""
PARSE = """
import spacy
for _ in spacy.load(sys.argv[2], exclude=["ner"]).pipe(texts, batch_size=256): pass
"""
ENCODE = """
from sentence_transformers import SentenceTransformer
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
vectors = model.encode(texts, normalize_embeddings=True)
scores = vectors @ vectors.T
"""
# Runs a command, and lists the sentences that it prepares.
RECORDED = """
import sys
from azmat.cli.main import main
from azmat.tasks.lists import matrix
prepare = matrix._prepare
with open(sys.argv[1], "w", encoding="utf-8") as record:
    def recorded(engine, texts):
        print(*texts, sep="\\n", file=record)
        return prepare(engine, texts)
    matrix._prepare = recorded
    sys.exit(main(sys.argv[2:]))
"""


def sentences() -> tuple[list[str], list[str]]:
    """Distinct and shuffled: those of the training sets, and WordNet's examples and definitions."""
    sets = [one.read(one.fetch()) for one in (semeval.DATASET, sick.DATASET, structure.PAWS)]
    pairs = pd.concat(sets).query("split == 'train'")
    own = {*pairs["a"], *pairs["b"]}
    data = "".join(file.read_text("latin-1") for file in sorted(fetch_wordnet().glob("data.*")))
    glosses = re.findall(r"^\d.*? \| (.*)", data, re.MULTILINE)
    examples = {
        normalise(text) for gloss in glosses for text in re.findall('"([^"]*)"', gloss)
    } - own
    meanings = {normalise(text.partition('"')[0]).strip("; ") for text in glosses} - own - examples

    def shuffled(texts: set[str], words: int) -> list[str]:
        kept = sorted(
            text for text in texts if len(text.split()) >= words and not sentence_problem(text)
        )
        return random.Random(0).sample(kept, len(kept))

    return shuffled(own, 1), shuffled(examples, 5) + shuffled(meanings, 5)


def write(path: Path, texts: list[str]) -> Path:
    path.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
    return path


def run(name: str, *arguments: object) -> tuple[float, float]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    _, memory = measure(*arguments, one_thread=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(f"{name:58} {seconds:8.1f} s {memory:5.2f} GiB", flush=True)
    return seconds, memory


def matrix(args: argparse.Namespace, folder: Path) -> dict[str, float]:
    texts, ratios = sentences()[0], {}
    options = "--model", args.model, "--workers", 1, "-o", folder / "out.npy"
    for size in args.sentences:
        file = write(folder / "list.txt", texts[:size])
        ours, _ = run(f"azmat matrix, {size:,} sentences", "-m", "azmat", "matrix", file, *options)
        if find_spec("sentence_transformers"):
            theirs, _ = run("sentence-transformers", "-c", READ + ENCODE, file)
            ratios[f"time over sentence-transformers', {size:,} sentences"] = ours / theirs
        else:
            print("sentence-transformers: not installed, so not run")
    return ratios


def match(args: argparse.Namespace, folder: Path) -> dict[str, float]:
    own, filling = sentences()
    asked, offered = own[: args.queries], (own[args.queries :] + filling)[: args.candidates]
    filled = max(len(offered) + len(asked) - len(own), 0)
    print(f"{len(asked):,} queries, {len(offered):,} candidates, {filled:,} of them from WordNet")
    queries, candidates = write(folder / "q.txt", asked), write(folder / "c.txt", offered)
    needed, found, truth = folder / "needed.txt", folder / "found.csv", folder / "truth.csv"
    options = candidates, "--model", args.model, "--top", TOP, "--no-header", "--workers", 1
    command = "match", queries, *options, "-o", found
    ours, _ = run("azmat match", "-c", RECORDED, needed, *command)
    count = len(needed.read_text(encoding="utf-8").splitlines())
    name = f"spaCy without entities, on the {count:,} sentences it needs"
    parse, _ = run(name, "-c", READ + PARSE, needed, fetch_spacy_model())
    ratios = {"match's time over the parse that it needs": ours / parse}
    if sample := asked[: args.recall]:
        exact = "match", write(queries, sample), *options, "--exact", "-o", truth
        run(f"azmat match --exact, {len(sample):,} queries", "-m", "azmat", *exact)
        best = pd.read_csv(truth)["azmat_score"].to_numpy().reshape(-1, TOP)
        given = pd.read_csv(found)["azmat_score"].to_numpy().reshape(-1, TOP)[: len(best)]
        # One that ties with the last of the exact top is as good.
        hits = given >= best[:, -1:] - 1e-4
        print(f"{hits.sum():,} of the exact top {TOP}'s {hits.size:,} were found")
        ratios["recall"] = hits.mean()
    return ratios


def main() -> None:
    parts = {"matrix": matrix, "match": match}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--model", default="static")
    parser.add_argument("--sentences", type=int, nargs="+", default=[300, 3000])
    parser.add_argument("--queries", type=int, default=1000)
    parser.add_argument("--candidates", type=int, default=100_000)
    parser.add_argument("--recall", type=int, default=200, help="queries to match exactly; or 0")
    args = parser.parse_args()
    ratios: dict[str, float] = {}
    for name in [args.only] if args.only else parts:
        with tempfile.TemporaryDirectory() as folder:
            ratios |= parts[name](args, Path(folder))
    for name, ratio in ratios.items():
        print(f"{name:58} {ratio:8.3f}")


if __name__ == "__main__":
    main()
