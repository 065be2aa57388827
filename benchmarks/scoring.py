"""Time scoring against parsing alone and against sentence-transformers, and check its memory.

python benchmarks/scoring.py [--pairs 10000] [--stream 100000] [--model M]

Needs SemEval, and `pip install sentence-transformers` for that comparison. Every run is a new
process, so no cache carries over. First come loading and scoring apart, in CPU time on one core.
Then `azmat score` is timed from its start to its end on all cores, unless --stream is 0.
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
from azmat.resources.word_vectors import fetch_spacy_model

THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Each contender's imports and loading, up to a function that scores pairs.
AZMAT = """
import azmat
model = azmat.load(sys.argv[2])
score = lambda pairs: model.score(pairs, workers=1)
"""
# Both rivals handle each distinct sentence once.
PARSE = """
import spacy
nlp = spacy.load(sys.argv[2], exclude=["ner"])
score = lambda pairs: sum(1 for _ in nlp.pipe(distinct(pairs), batch_size=256))
"""
ENCODE = """
from sentence_transformers import SentenceTransformer
model = SentenceTransformer(sys.argv[2], device="cpu")
def score(pairs):
    texts = distinct(pairs)
    vectors = dict(zip(texts, model.encode(texts, normalize_embeddings=True)))
    return [vectors[a] @ vectors[b] for a, b in pairs]
"""
JUDGE = """
from sentence_transformers import CrossEncoder
model = CrossEncoder(sys.argv[2], device="cpu")
score = lambda pairs: model.predict([*pairs, *(pair[::-1] for pair in pairs)])
"""
# Loading ends with a first pair, since some of it waits until it is needed.
TIMED = """
import csv, sys, time
distinct = lambda pairs: list(dict.fromkeys(text for pair in pairs for text in pair))
pairs = list(map(tuple, csv.reader(open(sys.argv[1], encoding="utf-8", newline=""))))[1:]
{}
score([("The dog ran 5 km.", "A cat is sleeping.")])
loaded = time.process_time()
score(pairs)
print(loaded, time.process_time() - loaded)
"""
MODELS = ("static", "contextual", "encoder-cosine", "entailment")
RIVAL, RIVALS_MODEL = "sentence-transformers", "sentence-transformers/all-MiniLM-L6-v2"
# The rival of `entailment` runs its checkpoint both ways.
JUDGING_RIVAL, JUDGING_MODEL = "CrossEncoder", "cross-encoder/nli-deberta-v3-xsmall"


def write_pairs(path: Path, count: int) -> None:
    """SemEval's pairs, each sentence with a new word added: none repeats, and words keep coming."""
    table = read_semeval(fetch_semeval()).sample(frac=1, random_state=0)
    pairs = islice(cycle(zip(table["a"], table["b"], strict=True)), count)
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["sentence1", "sentence2"])
        writer.writerows((f"{a} {2 * n}", f"{b} {2 * n + 1}") for n, (a, b) in enumerate(pairs))


def apart(program: str, file: Path, model: object) -> tuple[float, ...]:
    """CPU seconds of loading, and of scoring."""
    command = [sys.executable, "-c", TIMED.format(program), str(file), str(model)]
    environment = os.environ | dict.fromkeys(THREADS, "1")
    output = subprocess.check_output(command, env=environment, text=True)
    return tuple(map(float, output.split()[-2:]))


def measure(*arguments: object, one_thread: bool = False) -> tuple[float, float]:
    """Seconds, and the peak resident memory of the process and its workers together, in GiB."""
    environment = {key: value for key, value in os.environ.items() if key not in THREADS}
    environment |= dict.fromkeys(THREADS if one_thread else (), "1")
    start, peak = perf_counter(), 0
    with tempfile.TemporaryFile("w+") as log:
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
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


def compare_apart(file: Path, count: int, has_rival: bool) -> None:
    rivals = {RIVAL: (ENCODE, RIVALS_MODEL), JUDGING_RIVAL: (JUDGE, JUDGING_MODEL)}
    runs: dict[str, tuple[str, object]] = {**rivals} if has_rival else {}
    runs["spaCy without entities"] = PARSE, fetch_spacy_model()
    runs |= {name: (AZMAT, name) for name in MODELS}
    print(f"{'One core':24} loading, s  pairs a second  over its rival's")
    rates = {}
    for name, (program, model) in runs.items():
        loading, scoring = apart(program, file, model)
        rates[name] = count / scoring
        rival = JUDGING_RIVAL if name in ("entailment", JUDGING_RIVAL) else RIVAL
        ratio = f"{rates[name] / rates[rival]:.2f}" if has_rival else "not installed, so not run"
        print(f"{name:24} {loading:10.1f} {rates[name]:15.0f}  {ratio}", flush=True)


def compare_whole(file: Path, sizes: tuple[int, int], model: str, has_rival: bool) -> None:
    score = "-m", "azmat", "score", file, "--model", model, "-o", file.with_name("out.csv")
    runs = [(RIVAL, sizes[0], ("-c", TIMED.format(ENCODE), file, RIVALS_MODEL))] * has_rival
    print("All cores, loading included")
    for name, count, command in [*runs, *((f"azmat score, {model}", it, score) for it in sizes)]:
        write_pairs(file, count)
        seconds, memory = measure(*command)
        print(f"{name:28} {count:7,} pairs {count / seconds:5.0f} a second {memory:5.2f} GiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=10_000)
    parser.add_argument("--stream", type=int, default=100_000, help="pairs in the long file")
    parser.add_argument("--model", default="entailment", help="for `azmat score`")
    args, has_rival = parser.parse_args(), find_spec("sentence_transformers") is not None
    with tempfile.TemporaryDirectory() as folder:
        write_pairs(file := Path(folder, "pairs.csv"), args.pairs)
        compare_apart(file, args.pairs, has_rival)
        if args.stream:
            compare_whole(file, (args.pairs, args.stream), args.model, has_rival)


if __name__ == "__main__":
    main()
