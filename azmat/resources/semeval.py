"""SemEval STS 2012-2015 in its original layout, and the official 2015 ranking."""

from pathlib import Path

from azmat.errors import AzmatError
from azmat.resources.cache import cached
from azmat.resources.download import download_pinned
from azmat.resources.pinning import copy_pinned, edition, read_pins
from azmat.resources.sources import Source, fill_from_first, mirror_folder

ASSETS = ("pins/semeval.tsv",)

NAME = "semeval"
GITHUB = "https://raw.githubusercontent.com"
_DATA = "alvations/stasis/1fc82d8a9bc988b7d2ddedc8fc61b71ec2e69c4d/STS-data"
_RANKING = (
    "rcln/SemEval/0524e9b9bfd6f85da2bc8f284d8c642b149753d0"
    "/english_testbed/data/2015/evaluate/ranking.csv"
)


class SemEvalUnavailable(AzmatError):
    """The data set is in no mirror and cannot be downloaded."""


def upstream_url(path: str) -> str:
    return f"{GITHUB}/{_RANKING}" if path == "ranking-2015.csv" else f"{GITHUB}/{_DATA}/{path}"


def fetch_semeval() -> Path:
    pins = read_pins(ASSETS[0])
    mirror = mirror_folder() / NAME
    sources: list[Source] = [
        (str(mirror), lambda folder: copy_pinned(mirror, folder, pins)),
        (GITHUB, lambda folder: download_pinned(upstream_url, folder, pins)),
    ]
    by_hand = (
        f"copy the STS20* folders of github.com/alvations/stasis (under STS-data) into {mirror}, "
        f"and save {upstream_url('ranking-2015.csv')} there as ranking-2015.csv"
    )
    what = "the SemEval STS data"
    return cached(
        NAME,
        edition(pins),
        lambda folder: fill_from_first(sources, folder, what, by_hand, SemEvalUnavailable),
    )
