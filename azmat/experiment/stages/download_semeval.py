"""Download: the rated pairs, in SemEval's layout."""

from azmat.datasets.sample import SAMPLE
from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.files import atomic
from azmat.identity import stamp
from azmat.resources.cache import copy_files, install
from azmat.resources.semeval import fetch_semeval


def run(job: Job) -> None:
    if job.params["data"]["source"] == "sample":
        with atomic(layout.SEMEVAL) as partial:
            copy_files(SAMPLE, partial)
            stamp(partial, "sample")
    else:
        install(fetch_semeval, layout.SEMEVAL)
