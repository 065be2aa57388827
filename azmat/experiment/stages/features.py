"""Cache one system's features of the training pairs."""

from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.system_inputs import training_of
from azmat.files import atomic, write_json


def run(job: Job) -> None:
    with atomic(layout.FEATURES / job.items[0]) as folder:
        training = training_of(job, folder)
        # A system that learns nothing would otherwise leave no folder.
        write_json(folder / "about.json", {"pairs": len(training.pairs)})
        job.module.SYSTEM.extract(training)
