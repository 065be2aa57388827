"""A cold `snakemake --cores 8 report`, downloads aside, against spaCy's one-core parse.

python benchmarks/cold_run.py WORKSPACE     (a new one, with an empty DVC cache)

It then times `dvc repro` after a change of svr.C, and of a penalty, and undoes each.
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
from ruamel.yaml import YAML

from azmat.experiment.stages import layout
from azmat.files import files_under
from azmat.workspace.params import PARAMS, load_params
from azmat.workspace.recipes import recipes

SNAKEMAKE = (sys.executable, "-m", "snakemake", "--cores", "8")
REPRO = (sys.executable, "-m", "dvc", "repro", "--quiet")
SPACY_ALONE = """
import glob, time, pandas, spacy
tables = ["data/parsed/pairs.parquet", *glob.glob("data/sets/*/pairs.parquet")]
texts = sorted(set(pandas.concat(map(pandas.read_parquet, tables))[["a", "b"]].stack()))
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


def megabytes(*folders: Path) -> float:
    return sum(file.stat().st_size for folder in folders for file in files_under(folder)) / 1e6


def repro_after(section: str, key: str, value: object) -> float:
    before, params = PARAMS.read_bytes(), YAML().load(PARAMS)
    params[section][key] = value
    YAML().dump(params, PARAMS)
    start = time.perf_counter()
    try:
        subprocess.run(REPRO, check=True)
        return time.perf_counter() - start
    finally:
        PARAMS.write_bytes(before)
        subprocess.run(REPRO, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    os.chdir(parser.parse_args().workspace)
    if Path("data/parsed/pairs.parquet").exists():
        sys.exit("This workspace has been run before, so the run would not be cold.")
    jobs = recipes(load_params()).values()
    downloads = [f"download_{recipe.command[1]}" for recipe in jobs if recipe.network]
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
    log = pd.read_csv("logs/summary.tsv", sep="\t")
    made = (path for path in Path("data").iterdir() if path not in (layout.RAW, layout.STORE))
    print(f"cold run {cold:.0f} s, with {log['cpu_seconds'].sum():.0f} s of CPU in the jobs")
    print(f"spaCy alone {spacy:.0f} s for {sentences:.0f} sentences, ratio {cold / spacy:.1f}")
    print(f"largest job {log['peak_mib'].max() / 1024:.1f} GiB, all at once {peak / 2**30:.1f} GiB")
    print(f"artifacts other than downloads {megabytes(*made):.0f} MB")
    print(f"data/store, which is not pushed, {megabytes(layout.STORE):.0f} MB", flush=True)
    for section, key, value in (("svr", "C", 0.5), ("contextual", "penalties", [0.003, 0.03])):
        stored, took = megabytes(layout.STORE), repro_after(section, key, value)
        print(f"dvc repro after {section}.{key}: {took:.0f} s, {took / cold:.2f} of the cold run")
        print(f"  the stores grew by {megabytes(layout.STORE) - stored:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
