"""What the stages give a system."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs
from azmat.experiment.stages.job import Job
from azmat.systems.system import Resources, Training
from azmat.trees.parsers.caching import CachingParser
from azmat.trees.sentence import Sentence
from azmat.trees.table import read_sentences


def resources_of(job: Job, name: str = layout.TRAINING) -> Resources:
    """Parses come from the data set ``name``. Only a text that it lacks goes to the parser."""
    stored = cache(lambda: read_sentences(layout.set_folder(name) / "trees"))
    parser = CachingParser(layout.PARSER)

    def parse(texts: Sequence[str]) -> list[Sentence]:
        new = iter(parser([text for text in texts if text not in stored()]))
        return [stored()[text] if text in stored() else next(new) for text in texts]

    return Resources(job.folders(job.declared["resources"]), parse, job.threads)


def training_of(job: Job, features: Path) -> Training:
    needs = Path(job.declared["needs"])
    return Training(job.items[0], read_pairs(), job.params, resources_of(job), features, needs)
