"""A small, model-labelled data set in SemEval's layout, for trials and tests."""

from functools import partial
from pathlib import Path

from azmat.datasets.dataset import Dataset
from azmat.datasets.semeval import read_semeval
from azmat.files import sha256
from azmat.resources.cache import cached, copy_files

ASSETS = ("sample_data",)
SAMPLE = Path(__file__).parent / "sample_data"

_FETCH = partial(cached, "sample", sha256(SAMPLE), partial(copy_files, SAMPLE))
DATASET = Dataset("the sample", _FETCH, read_semeval)
