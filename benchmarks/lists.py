"""Time `matrix` against the first release and sentence-transformers, and `match` against parsing.

python benchmarks/lists.py [--only matrix|match] [--model static] [--release FOLDER]

Needs SemEval, SICK and PAWS, and `pip install sentence-transformers` for that comparison. Every
run is a new process. A matrix counts each pair once, as someone with only `score` would.
"""

import argparse
import random
import re
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
from scoring import measure

from azmat.datasets import paws, semeval, sick
from azmat.resources.spacy_model import fetch_spacy_model
from azmat.resources.wordnet import fetch_wordnet
from azmat.text import normalise, sentence_problem

FIRST_RELEASE = "ae60c6d"
TOP = 5
READ = """
import sys, time
from pathlib import Path
texts = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
"""
# Times `work` alone, once the model is loaded and has seen each sentence, and so has its parse.
TIMED = """
sys.path[:0] = sys.argv[4:]
import azmat, itertools
model = azmat.load(sys.argv[3])
model.score([(text, text) for text in texts], workers=1)
start = time.perf_counter()
{work}
Path(sys.argv[2]).write_text(str(time.perf_counter() - start))
"""
PAIR_BY_PAIR = TIMED.format(work="model.score(itertools.combinations(texts, 2), workers=1)")
AS_MATRIX = TIMED.format(work="model.matrix(texts, workers=1)")
PARSE = """
import spacy
for _ in spacy.load(sys.argv[2], exclude=["ner"]).pipe(texts, batch_size=256): pass
"""
ENCODE = """
from sentence_transformers import SentenceTransformer
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
start = time.perf_counter()
vectors = model.encode(texts, normalize_embeddings=True)
scores = vectors @ vectors.T
Path(sys.argv[2]).write_text(str(time.perf_counter() - start))
"""
# Runs a command, and lists the sentences that it prepares.
RECORDED = """
import sys
from azmat.cli.main import main
from azmat.tasks.lists import comparer
prepare = comparer._prepare
with open(sys.argv[1], "w", encoding="utf-8") as record:
    def recorded(engine, texts):
        print(*texts, sep="\\n", file=record)
        return prepare(engine, texts)
    comparer._prepare = recorded
    sys.exit(main(sys.argv[2:]))
"""


def sentences() -> tuple[list[str], list[str]]:
    """Distinct and shuffled: those of the training sets, and WordNet's examples and definitions."""
    sets = [it.DATASET.read(it.DATASET.fetch()) for it in (semeval, sick, paws)]
    pairs = pd.concat(sets).query("split == 'train'")
    own = {*pairs["a"], *pairs["b"]}
    data = "".join(it.read_text("latin-1") for it in sorted(fetch_wordnet().glob("data.*")))
    glosses = re.findall(r"^\d.*? \| (.*)", data, re.MULTILINE)
    examples = {normalise(it) for gloss in glosses for it in re.findall('"([^"]*)"', gloss)} - own
    meanings = {normalise(it.partition('"')[0]).strip("; ") for it in glosses} - own - examples

    def shuffled(texts: set[str], words: int) -> list[str]:
        kept = sorted(it for it in texts if len(it.split()) >= words and not sentence_problem(it))
        return random.Random(0).sample(kept, len(kept))

    return shuffled(own, 1), shuffled(examples, 5) + shuffled(meanings, 5)


def write(path: Path, texts: list[str]) -> Path:
    path.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
    return path


def run(name: str, *arguments: object, one_thread: bool = True) -> tuple[float, float]:
    seconds, memory = measure(*arguments, one_thread=one_thread)
    print(f"{name:58} {seconds:8.1f} s {memory:5.2f} GiB", flush=True)
    return seconds, memory


def first_release(folder: Path) -> Path:
    archive = subprocess.check_output(
        ["git", "archive", FIRST_RELEASE, "azmat"], cwd=Path(__file__).parents[1]
    )
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


def matrix(args: argparse.Namespace, folder: Path) -> dict[str, float]:
    texts, n, timing = sentences()[0], args.sentences, folder / "seconds"
    short = write(folder / "short.txt", texts[:n])

    def timed(name: str, code: str, file: Path, *more: object, one_thread: bool = True) -> float:
        measure("-c", READ + code, file, timing, *more, one_thread=one_thread)
        seconds = float(timing.read_text())
        print(f"{name:58} {seconds:8.2f} s", flush=True)
        return seconds

    def command(file: Path, size: int, workers: int) -> tuple[float, float]:
        options = "--model", args.model, "--workers", workers, "-o", folder / "out.npy"
        name = f"azmat matrix, {size:,} sentences, --workers {workers}, with loading"
        return run(name, "-m", "azmat", "matrix", file, *options)

    release = args.release or first_release(folder)
    then = timed(f"first release, {n:,} parsed sentences", PAIR_BY_PAIR, short, args.model, release)
    now = timed(f"Model.matrix, {n:,} parsed sentences", AS_MATRIX, short, args.model)
    print(f"{n * (n - 1) / 2 / then:,.0f} and {n * (n - 1) / 2 / now:,.0f} pairs a second")
    long = write(folder / "long.txt", texts[: args.growth * n])
    small, one = command(short, n, 1), command(long, args.growth * n, 1)
    two = command(long, args.growth * n, 2)
    ratios = {
        "pairs a second over the first release's, one core": then / now,
        "speed on two cores over one, long list": one[0] / two[0],
        f"time at {args.growth} times the list": one[0] / small[0],
        f"memory at {args.growth} times the list": one[1] / small[1],
    }
    if not find_spec("sentence_transformers"):
        print("sentence-transformers: not installed, so not run")
        return ratios
    for name, file, ours in (("short", short, small), ("long", long, one)):
        theirs, _ = run(
            f"sentence-transformers, {name} list, with loading", "-c", READ + ENCODE, file, timing
        )
        print(f"{'  of which encoding and the product':58} {float(timing.read_text()):8.2f} s")
        ratios[f"time over sentence-transformers', {name} list, one core"] = ours[0] / theirs
    return ratios


def match(args: argparse.Namespace, folder: Path) -> dict[str, float]:
    own, filling = sentences()
    asked, offered = own[: args.queries], (own[args.queries :] + filling)[: args.candidates]
    filled = max(len(offered) + len(asked) - len(own), 0)
    print(f"{len(asked):,} queries, {len(offered):,} candidates, {filled:,} of them from WordNet")
    queries, candidates = write(folder / "q.txt", asked), write(folder / "c.txt", offered)
    needed, found, truth = folder / "needed.txt", folder / "found.csv", folder / "truth.csv"
    options = candidates, "--model", args.model, "--top", TOP, "--no-header"
    command = "match", queries, *options, "-o", found
    ours, memory = run("azmat match, one core", "-c", RECORDED, needed, *command, "--workers", 1)
    count = len(needed.read_text(encoding="utf-8").splitlines())
    name = f"spaCy without entities, on the {count:,} sentences it needs"
    parse, _ = run(name, "-c", READ + PARSE, needed, fetch_spacy_model())
    both, peak = run("azmat match, two cores", "-m", "azmat", *command, "--workers", 2)
    ratios = {
        "match's time over the parse that it needs, one core": ours / parse,
        "match's speed on two cores over one": ours / both,
        "match's peak GiB, one core": memory,
        "match's peak GiB, two cores": peak,
    }
    if sample := asked[: args.recall]:
        exact = "match", write(queries, sample), *options, "--exact", "-o", truth
        run(f"azmat match --exact, {len(sample):,} queries, all cores", "-m", "azmat", *exact)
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
    parser.add_argument("--release", type=Path, help="its checkout (default: from git)")
    parser.add_argument("--sentences", type=int, default=300)
    parser.add_argument("--growth", type=int, default=10, help="the long list, over the short")
    parser.add_argument("--queries", type=int, default=1000)
    parser.add_argument("--candidates", type=int, default=100_000)
    parser.add_argument("--recall", type=int, default=50, help="queries to match exactly; or 0")
    args = parser.parse_args()
    ratios: dict[str, float] = {}
    for name in [args.only] if args.only else parts:
        with tempfile.TemporaryDirectory() as folder:
            ratios |= parts[name](args, Path(folder))
    for name, ratio in ratios.items():
        print(f"{name:58} {ratio:8.3f}")


if __name__ == "__main__":
    main()
