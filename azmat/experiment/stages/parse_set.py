"""Read and parse one data set, apart from the training pairs, so that it retrains nothing."""

import sys
from dataclasses import asdict
from typing import Any

import pandas as pd

from azmat.artifacts import write_table
from azmat.datasets.dataset import COLUMNS, number_pairs
from azmat.datasets.own import read_own
from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.files import atomic, read_json, write_json
from azmat.identity import identify
from azmat.trees.own.collection import OwnParses
from azmat.trees.parsers import open_parser
from azmat.trees.table import fallback_note, write_sentences

_DESCRIBED = ("title", "scale", "metric", "citation", "terms", "published")


def run(job: Job) -> None:
    [name] = job.items
    pairs, about = _read(job, name)
    texts = sorted({*pairs["a"], *pairs["b"]})
    own = OwnParses(job.files[it] for it in job.params["parser"]["own_parses"])
    if own.parses and texts:
        print(f"{name}: {own.summary(texts)}", file=sys.stderr)
    with atomic(layout.set_folder(name)) as folder:
        write_table(folder / "pairs.parquet", number_pairs([pairs]))
        write_json(folder / "about.json", about)
        sentences = own.parse(open_parser(layout.PARSER), texts) if texts else ()
        write_sentences(folder / "trees" / "0.parquet", sentences)
        print(f"{name}: {fallback_note(folder / 'trees')}", file=sys.stderr)


def _read(job: Job, name: str) -> tuple[pd.DataFrame, dict[str, Any]]:
    if (file := name.removeprefix(layout.OWN)) != name:
        [pairs] = read_own({file: job.files[file]}, "test", job.params["data"]["skip_bad_rows"])
        return pairs, {"title": file, "metric": "pearson"}
    dataset, raw = job.module.DATASET, layout.RAW / name
    about = {key: getattr(dataset, key) for key in _DESCRIBED}
    if (raw / "missing.json").exists():
        return pd.DataFrame(columns=COLUMNS), about | {
            "missing": read_json(raw / "missing.json")["why"]
        }
    pairs = dataset.read(raw)
    if raw == layout.SEMEVAL:  # Its other years are the training pairs.
        pairs = pairs[pairs["split"] == "test"]
    return pairs, about | {"identity": asdict(identify(raw))}
