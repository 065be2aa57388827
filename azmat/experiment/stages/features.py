"""Cache one system's features of the training pairs, or of one data set's test pairs."""

from dataclasses import replace

from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.system_inputs import contrasts_of, testing_of, training_of
from azmat.files import atomic, sha256, write_json


def run(job: Job) -> None:
    system, tests = job.module.SYSTEM, job.items[1:]
    given = testing_of(job) if tests else training_of(job)
    with atomic(given.features) as folder:
        given = replace(given, features=folder)
        # Each system gets a folder, and one that builds on it notices new ratings.
        sets = tests or job.declared["learns_from"]
        pairs = {name: sha256(layout.set_folder(name) / "pairs.parquet") for name in sets}
        write_json(folder / "about.json", {"pairs": pairs})
        if not tests or (system.predict and len(given.pairs)):
            system.extract(given)
        if not tests and system.predict:
            system.extract(contrasts_of(given))
