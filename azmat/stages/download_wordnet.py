"""Download: WordNet."""

from azmat.resources.cache import install
from azmat.resources.wordnet import fetch_wordnet
from azmat.stages import layout
from azmat.stages.job import Job


def run(job: Job) -> None:
    install(fetch_wordnet, layout.WORDNET)
