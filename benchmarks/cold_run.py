"""A cold `snakemake --cores 8 report`, downloads aside, against spaCy's one-core parse.

python benchmarks/cold_run.py WORKSPACE     (a new one, with an empty DVC cache)
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

from azmat.files import files_under
from azmat.workspace.params import load_params
from azmat.workspace.planning.recipes import recipes

SNAKEMAKE = (sys.executable, "-m", "snakemake", "--cores", "8")
SPACY_ALONE = """
import glob, time, pandas, spacy
tables = ["data/parsed/pairs.parquet", *glob.glob("data/sets/*/pairs.parquet")]
texts = sorted({text for it in tables for text in pandas.read_parquet(it)[["a", "b"]].stack()})
nlp = spacy.load("data/raw/parser")
start = time.process_time()
for _ in nlp.pipe(texts): pass
print(len(texts), time.process_time() - start)
"""


def resident_bytes(process: psutil.Process) -> int:
    total = 0
    with suppress(psutil.NoSuchProcess):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += member.memory_info().rss
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    os.chdir(parser.parse_args().workspace)
    if Path("data/parsed/pairs.parquet").exists():
        sys.exit("This workspace has been run before, so the run would not be cold.")
    downloads = [job.replace("-", "_") for job, it in recipes(load_params()).items() if it.network]
    subprocess.run([*SNAKEMAKE, *downloads], check=True)

    start, peak = time.perf_counter(), 0
    run = psutil.Popen([*SNAKEMAKE, "report"])
    while run.poll() is None:
        peak = max(peak, resident_bytes(run))
        time.sleep(1)
    cold = time.perf_counter() - start
    if run.returncode:
        sys.exit("The run failed.")

    one_core = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    parse = subprocess.check_output([sys.executable, "-c", SPACY_ALONE], env=one_core)
    sentences, spacy = map(float, parse.split())
    jobs = pd.read_csv("logs/summary.tsv", sep="\t")
    size = sum(f.stat().st_size for f in files_under(Path("data")) if f.parts[1] != "raw")
    print(f"cold run {cold:.0f} s, with {jobs['cpu_seconds'].sum():.0f} s of CPU in the jobs")
    print(f"spaCy alone {spacy:.0f} s for {sentences:.0f} sentences, ratio {cold / spacy:.1f}")
    print(
        f"largest job {jobs['peak_mib'].max() / 1024:.1f} GiB, all at once {peak / 2**30:.1f} GiB"
    )
    print(f"artifacts other than downloads {size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
