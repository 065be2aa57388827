"""Time `static` against parsing alone and against sentence-transformers, and check its memory.

python benchmarks/scoring.py [--pairs 10000] [--stream 100000] [--model static]

Needs SemEval, and `pip install sentence-transformers` for that comparison. Every run is a new
process, timed from its start to its end, so that loading counts and no cache carries over.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from time import perf_counter, sleep

import psutil

from azmat.datasets.semeval import fetch_semeval, read_semeval
from azmat.resources.spacy_model import fetch_spacy_model

THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Both rivals read the same file, and handle each distinct sentence once.
READ = """
import csv, sys
pairs = list(csv.reader(open(sys.argv[1], encoding="utf-8", newline="")))[1:]
texts = list(dict.fromkeys(text for pair in pairs for text in pair))
"""
PARSE = """
import spacy
for _ in spacy.load(sys.argv[2], exclude=sys.argv[3:]).pipe(texts, batch_size=256):
    pass
"""
ENCODE = """
from sentence_transformers import SentenceTransformer
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
vectors = dict(zip(texts, model.encode(texts, normalize_embeddings=True)))
scores = [vectors[a] @ vectors[b] for a, b in pairs]
"""


def write_pairs(path: Path, count: int) -> None:
    """SemEval's pairs, each sentence with a new word added: none repeats, and words keep coming."""
    table = read_semeval(fetch_semeval()).sample(frac=1, random_state=0)
    pairs = islice(cycle(zip(table["a"], table["b"], strict=True)), count)
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["sentence1", "sentence2"])
        writer.writerows((f"{a} {2 * n}", f"{b} {2 * n + 1}") for n, (a, b) in enumerate(pairs))


def measure(*arguments: object, one_thread: bool) -> tuple[float, float]:
    """Seconds, and the peak resident memory of the process and its workers together, in GiB."""
    environment = {key: value for key, value in os.environ.items() if key not in THREADS}
    environment |= dict.fromkeys(THREADS if one_thread else (), "1")
    start, peak = perf_counter(), 0
    with tempfile.TemporaryFile("w+") as log:
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, env=environment, stderr=log)
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            try:
                family = [watched, *watched.children()]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            except psutil.NoSuchProcess:
                continue
            sleep(0.2)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read())
    return perf_counter() - start, peak / 2**30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=10_000)
    parser.add_argument("--stream", type=int, default=100_000, help="0 to leave this out")
    parser.add_argument("--model", default="static")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "pairs.csv")
        score = "-m", "azmat", "score", file, "--model", args.model, "-o", Path(folder, "out.csv")

        def run(name: str, pairs: int, *arguments: object, one_thread: bool) -> tuple[float, float]:
            seconds, memory = measure(*arguments, one_thread=one_thread)
            rate = pairs / seconds
            print(f"{name:44} {pairs:7,} pairs {rate:5.0f} a second {memory:5.2f} GiB", flush=True)
            return rate, memory

        write_pairs(file, 10)
        encode = ("-c", READ + ENCODE, file) if find_spec("sentence_transformers") else ()
        for command in filter(None, (score, encode)):
            measure(*command, one_thread=True)  # downloads, and warms the disk cache
        write_pairs(file, n := args.pairs)
        parse = "-c", READ + PARSE, file, fetch_spacy_model()
        whole, _ = run("spaCy as shipped, one core", n, *parse, one_thread=True)
        lean, _ = run("spaCy without entities, one core", n, *parse, "ner", one_thread=True)
        single, _ = run("azmat score, one core", n, *score, "--workers", 1, one_thread=True)
        ours, memory = run("azmat score, all cores", n, *score, one_thread=False)
        ratios = {
            "time over spaCy's as shipped, one core each": whole / single,
            "time over spaCy's without entities, one core each": lean / single,
        }
        if encode:
            theirs, _ = run("sentence-transformers, all cores", n, *encode, one_thread=False)
            ratios["pairs a second over sentence-transformers'"] = ours / theirs
        else:
            print("sentence-transformers: not installed, so not run")
        if args.stream:
            write_pairs(file, args.stream)
            rate, peak = run("azmat score, all cores", args.stream, *score, one_thread=False)
            ratios["rate on the long file over the short one"] = rate / ours
            ratios["memory on the long file over the short one"] = peak / memory
    for name, ratio in ratios.items():
        print(f"{name:52} {ratio:.2f}")


if __name__ == "__main__":
    main()
