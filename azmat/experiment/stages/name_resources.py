"""Record each system's resources, so that a change of one reruns only the systems that use it."""

from dataclasses import asdict

from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.files import atomic, write_json
from azmat.identity import identify


def run(job: Job) -> None:
    with atomic(layout.RAW / "in-use") as folder:
        for name, roles in job.declared.items():
            found = {role: asdict(identify(it)) for role, it in job.folders(roles).items()}
            write_json(folder / f"{name}.json", found)
