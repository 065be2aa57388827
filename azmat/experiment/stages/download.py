"""Download: one data set. The report can do without any but the one that it trains on."""

from azmat.datasets.dataset import Unavailable
from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.files import atomic, write_json
from azmat.resources.cache import install, say


def run(job: Job) -> None:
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
        say(f"{error}\nThe report is built without it. {again}")
        why = f"It was in no mirror and could not be downloaded. {again}"
    with atomic(target) as folder:
        write_json(folder / "missing.json", {"why": why})
