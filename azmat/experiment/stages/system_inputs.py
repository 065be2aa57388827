"""What the stages give a system."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs
from azmat.experiment.stages.job import Job
from azmat.systems.system import Resources, Training
from azmat.trees.parsers.caching import CachingParser
from azmat.trees.sentence import Sentence
from azmat.trees.table import read_sentences


def resources_of(job: Job, *names: str) -> Resources:
    """Parses come from the named data sets. Only a text that they lack goes to the parser."""
    folders = [layout.set_folder(name) / "trees" for name in names]
    parser = CachingParser(layout.PARSER)

    @cache
    def stored() -> Mapping[str, Sentence]:
        return ChainMap(*map(read_sentences, folders))  # type: ignore[arg-type]

    def parse(texts: Sequence[str]) -> list[Sentence]:
        new = iter(parser([text for text in texts if text not in stored()]))
        return [stored()[text] if text in stored() else next(new) for text in texts]

    def is_corrected(text: str) -> bool:
        return text in stored() and "conllu" in stored()[text].source

    return Resources(job.folders(job.declared["resources"]), parse, job.threads, is_corrected)


def training_of(job: Job, features: Path) -> Training:
    """If the system needs a data set, that set's pairs follow the training pairs."""
    needs = Path(job.declared["needs"])
    names = [layout.TRAINING, *[needs.name] * (needs.parent == layout.SETS)]
    ratings, *more = map(read_pairs, names)
    pairs = pd.concat([ratings.assign(purpose="ratings"), *filter(len, more)], ignore_index=True)
    return Training(job.items[0], pairs, job.params, resources_of(job, *names), features, needs)
