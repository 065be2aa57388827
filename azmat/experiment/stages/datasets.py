"""Download a data set into the workspace, and read the training pairs."""

from hashlib import sha256

import pandas as pd

from azmat.artifacts import write_table
from azmat.datasets.dataset import number_pairs
from azmat.datasets.own import read_own
from azmat.datasets.semeval import read_semeval
from azmat.errors import AzmatError, nearest, tell
from azmat.experiment.stages import layout
from azmat.files import atomic, write_json
from azmat.resources.cache import install
from azmat.resources.sources import Unavailable


def run_download(job: layout.Job) -> None:
    [name] = job.items
    key = "structure" if name == layout.STRUCTURE else "benchmarks"
    target, why = layout.RAW / name, f"data.{key} leaves it out."
    try:
        if job.declared["used"]:
            return install(job.module.DATASET.fetch, target)
    except Unavailable as error:
        if target == layout.SEMEVAL:
            raise
        stage = "download_structure" if name == layout.STRUCTURE else f"download@{name}"
        again = f"To try again, run `dvc repro --force --single-item {stage}`."
        tell(*str(error).splitlines(), f"The report is built without it. {again}")
        why = f"It was in no mirror and could not be downloaded. {again}"
    with atomic(target) as folder:
        write_json(folder / "missing.json", {"why": why})


# Fewer cannot fill the default ten folds of cross-validation with two pairs each.
MIN_TRAINING_PAIRS = 20


def run_read_pairs(job: layout.Job) -> None:
    data = job.params["data"]
    source = read_semeval(layout.SEMEVAL)
    chosen = _choose_domains(source[source["split"] == "train"], data["train_domains"])
    files = {name: job.files[name] for name in data["own_train"]}
    own = read_own(files, "train", data["skip_bad_rows"])
    pairs = number_pairs([chosen, *own])
    _check_training(pairs)
    write_table(layout.PAIRS, pairs)
    # The composers train in this order. A checksum shuffles, and ignores all other sentences.
    texts = sorted({*pairs["a"], *pairs["b"]}, key=lambda text: sha256(text.encode()).digest())
    write_table(layout.SENTENCES, pd.DataFrame({"text": texts}))


def _choose_domains(train: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    valid = ["all", *sorted(set(train["domain"]))]
    if unknown := [name for name in names if name not in valid]:
        hints = [f"no domain {name!r}; did you mean {nearest(name, valid)!r}?" for name in unknown]
        raise AzmatError(f"data.train_domains: {' '.join(hints)} Valid: {', '.join(valid)}.")
    return train if "all" in names else train[train["domain"].isin(names)]


def _check_training(train: pd.DataFrame) -> None:
    if len(train) < MIN_TRAINING_PAIRS:
        given = f"data.train_domains and data.own_train give {len(train)} training pairs"
        raise AzmatError(f"{given}; the pipeline needs at least {MIN_TRAINING_PAIRS}")
    if len(gold := train["gold"].unique()) == 1:
        raise AzmatError(f"every training pair is rated {gold[0]:g}, so there is nothing to learn")
    if train["domain"].nunique() == 1:
        only = f"note: {train['domain'].iloc[0]!r} is the only training domain, so none can be held"
        tell(f"{only} out. The unknown-domain figures hold out groups of sentences instead.")
