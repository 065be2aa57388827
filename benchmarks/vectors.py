"""Import a generated file the size of GloVe 42B, beside gensim's text loader.

    python benchmarks/vectors.py [--words 1900000] [--dimensions 300] [--folder DIR]

At full size it needs 7.5 GB of free disk, and gensim needs 3 GiB of memory. Each measurement runs
in a new process, so that its peak memory is its own.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

DISTINCT_ROWS = 2000


def generate(path: Path, words: int, dimensions: int) -> None:
    """Lines like GloVe's. The numbers repeat, which helps neither reader."""
    values = np.random.default_rng(0).normal(0, 0.35, (DISTINCT_ROWS, dimensions))
    rows = [" ".join(f"{x:.5g}" for x in row).encode() for row in values]
    with path.open("wb") as file:
        # gensim reads a file without a header twice; this is its faster case.
        file.write(b"%d %d\n" % (words, dimensions))
        file.writelines(b"word%d %s\n" % (i, rows[i % DISTINCT_ROWS]) for i in range(words))


def probes(words: int) -> list[str]:
    return [f"word{i}" for i in np.linspace(0, words - 1, 50).astype(int)]


def import_with_azmat(path: Path, words: int) -> tuple[float, np.ndarray]:
    from azmat.resources.cache import install_own
    from azmat.resources.vector_files import import_vectors
    from azmat.vectors.store import open_store

    start = time.perf_counter()
    install_own("vectors", path, import_vectors, path.with_name("store"))  # Checksum included.
    seconds = time.perf_counter() - start
    return seconds, open_store(path.with_name("store")).lookup(probes(words))[0]


def load_with_gensim(path: Path, words: int) -> tuple[float, np.ndarray]:
    from gensim.models import KeyedVectors

    start = time.perf_counter()
    keyed = KeyedVectors.load_word2vec_format(str(path))
    return time.perf_counter() - start, keyed[probes(words)]


def reopen(path: Path, words: int) -> tuple[float, np.ndarray]:
    from azmat.vectors.store import open_store

    start = time.perf_counter()
    vectors = open_store(path.with_name("store")).lookup(probes(words))[0]
    return time.perf_counter() - start, vectors


Task = Callable[[Path, int], tuple[float, np.ndarray]]


def with_peak_memory(task: Task, path: Path, words: int) -> tuple[float, np.ndarray, float]:
    seconds, vectors = task(path, words)
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, vectors, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**20


def measure(task: Task, path: Path, words: int) -> tuple[float, np.ndarray, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(with_peak_memory, task, path, words).result()


def main() -> None:
    parser = argparse.ArgumentParser(description="Time importing and reopening word vectors.")
    parser.add_argument("--words", type=int, default=1_900_000)
    parser.add_argument("--dimensions", type=int, default=300)
    parser.add_argument("--folder", type=Path, help="where to put the temporary files")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        path = Path(folder) / "vectors.txt"
        generate(path, args.words, args.dimensions)
        print(f"{args.words:,} x {args.dimensions}, {path.stat().st_size / 1e9:.2f} GB of text")
        ours, imported, our_peak = measure(import_with_azmat, path, args.words)
        print(f"azmat import  {ours:8.2f} s  {our_peak:6.0f} MiB  (goal: under 1024)")
        again, reopened, _ = measure(reopen, path, args.words)
        print(f"azmat reopen  {again:8.3f} s, with 50 lookups  (goal: under 1)")
        theirs, loaded, their_peak = measure(load_with_gensim, path, args.words)
        print(f"gensim load   {theirs:8.2f} s  {their_peak:6.0f} MiB")
    np.testing.assert_allclose(imported, loaded, rtol=2e-7)
    np.testing.assert_array_equal(imported, reopened)
    print(f"The import is {theirs / ours:.1f} times as fast as gensim's (goal: 3); values agree.")


if __name__ == "__main__":
    main()
