"""Download: WordNet."""

from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.resources.cache import install
from azmat.resources.wordnet import fetch_wordnet


def run(job: Job) -> None:
    install(fetch_wordnet, layout.WORDNET)
