"""Download: the rated pairs, in SemEval's layout."""

from azmat.files import atomic
from azmat.pairs.sample import SAMPLE
from azmat.resources.cache import copy_files, install
from azmat.resources.identity import stamp
from azmat.resources.semeval import fetch_semeval
from azmat.stages import layout
from azmat.stages.job import Job


def run(job: Job) -> None:
    if job.params["data"]["source"] == "sample":
        with atomic(layout.SEMEVAL) as partial:
            copy_files(SAMPLE, partial)
            stamp(partial, "sample")
    else:
        install(fetch_semeval, layout.SEMEVAL)
