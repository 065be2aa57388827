"""What the stages give a system."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs
from azmat.experiment.stages.job import Job
from azmat.experiment.studies.contrasts import contrast_pairs
from azmat.systems.system import Resources, Training
from azmat.trees.sentence import Sentence
from azmat.trees.table import read_sentences


def resources_of(job: Job, *names: str) -> Resources:
    """Parses come from the named data sets, and all else that a model works out from the stores."""
    roles = job.declared["resources"]
    models = {role: job.stored(role) for role in job.editions}

    @cache
    def trees() -> Mapping[str, Sentence]:
        folders = (layout.set_folder(name) / "trees" for name in names)
        return ChainMap(*map(read_sentences, folders))  # type: ignore[arg-type]

    def parse(texts: Sequence[str]) -> list[Sentence]:
        others = models["parser"].parse([text for text in texts if text not in trees()])
        return [trees()[text] if text in trees() else next(others) for text in texts]

    def is_corrected(text: str) -> bool:
        return text in trees() and "conllu" in trees()[text].source

    return Resources(job.folders(roles), parse, job.threads, is_corrected, models)


def training_of(job: Job) -> Training:
    """The training pairs, then those of any other data set that the system learns from."""
    name, sets = job.items[0], job.declared["learns_from"]
    ratings, *more = map(read_pairs, sets)
    pairs = pd.concat([ratings.assign(purpose="ratings"), *filter(len, more)], ignore_index=True)
    needs = Path(job.declared["needs"])
    return Training(
        name, pairs, job.params, resources_of(job, *sets), layout.FEATURES / name, needs
    )


def contrasts_of(training: Training) -> Training:
    """The features of the minimal pairs lie within those of the training pairs."""
    features, needs = training.features / "contrasts", training.needs
    if needs and needs.parent == layout.FEATURES:
        needs /= features.name
    return replace(training, pairs=contrast_pairs(), features=features, needs=needs)


def testing_of(job: Job) -> Training:
    """One data set's test pairs, without their ratings."""
    (name, data), needs = job.items, Path(job.declared["needs"])
    pairs = read_pairs(data).query("split == 'test'").drop(columns="gold").reset_index(drop=True)
    folder = layout.TEST_FEATURES / data
    if needs.parent == layout.FEATURES:
        needs = folder / needs.name
    return Training(name, pairs, job.params, resources_of(job, data), folder / name, needs)
