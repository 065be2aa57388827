"""The pairs that teach `static` and `contextual` structure: STS3k's development half, and PAWS."""

from pathlib import Path

import pandas as pd

from azmat.datasets import paws, sts3k
from azmat.datasets.dataset import Dataset, number_pairs
from azmat.identity import identify
from azmat.resources.cache import cached, copy_files

PARTS = {"sts3k": sts3k.DATASET, "paws": paws.DATASET}


def fetch_structure() -> Path:
    sources = {name: part.fetch() for name, part in PARTS.items()}

    def build(folder: Path) -> None:
        for name, source in sources.items():
            copy_files(source, folder / name)

    return cached("structure", "".join(identify(it).sha256[:8] for it in sources.values()), build)


def read_structure(folder: Path) -> pd.DataFrame:
    """Both run from 0 to 1, and are put on SemEval's scale."""
    pairs = number_pairs(part.read(folder / name) for name, part in PARTS.items())
    pairs = pairs[pairs["split"] == "train"]
    return pairs.assign(gold=5 * pairs["gold"], purpose="structure")


DATASET = Dataset(
    "STS3k's development half and PAWS-Wiki",
    fetch_structure,
    read_structure,
    citation="\n\n".join(part.citation for part in PARTS.values()),
)
