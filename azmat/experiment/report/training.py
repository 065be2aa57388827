"""What each system was trained on, in words."""

import re
from collections import Counter

from azmat.datasets.paws import DATASET as PAWS
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.wording import listed


def trained_on(evidence: Evidence, system: str, counts: bool = False) -> str:
    if (data := evidence.results.trained[system].get("data")) is None:
        return "not recorded"
    sizes: Counter[str] = Counter()
    for dataset, pairs in data.items():
        sizes[_title(evidence, dataset)] += pairs
    names = [f"{title} ({pairs:,} pairs)" if counts else title for title, pairs in sizes.items()]
    return listed(names) if names else "no ratings"


def _title(evidence: Evidence, dataset: str) -> str:
    if dataset in evidence.params["data"]["own_train"]:
        return f"your {dataset}"
    if re.match(r"STS20\d\d-|semeval$", dataset):
        return "the sample" if evidence.is_sample else "SemEval 2012–2014"
    if benchmark := evidence.results.benchmarks.get(dataset):
        return f"{benchmark.about['title']}’s training split"
    return PAWS.title if dataset == "paws" else dataset
