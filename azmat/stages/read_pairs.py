"""Gather the training and test pairs, and the distinct sentences to parse."""

import pandas as pd

from azmat.artifacts import write_table
from azmat.errors import AzmatError, nearest
from azmat.pairs.semeval import number_pairs, read_semeval
from azmat.stages import layout
from azmat.stages.job import Job


def run(job: Job) -> None:
    data = job.params["data"]
    source = read_semeval(layout.SEMEVAL)
    train = choose_domains(source[source["split"] == "train"], data["train_domains"])
    pairs = number_pairs([train, source[source["split"] == "test"]])
    write_table(layout.PAIRS, pairs)
    write_table(layout.SENTENCES, pd.DataFrame({"text": sorted({*pairs["a"], *pairs["b"]})}))


def choose_domains(train: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    valid = ["all", *sorted(set(train["domain"]))]
    if unknown := [name for name in names if name not in valid]:
        hints = [f"no domain {name!r}; did you mean {nearest(name, valid)!r}?" for name in unknown]
        raise AzmatError(f"data.train_domains: {' '.join(hints)} Valid: {', '.join(valid)}.")
    return train if "all" in names else train[train["domain"].isin(names)]
