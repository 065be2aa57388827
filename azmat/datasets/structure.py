"""The pairs that teach structure: STS3k's development half, PAWS, and our own near copies."""

from pathlib import Path

import pandas as pd

from azmat.datasets import paws, sts3k
from azmat.datasets.dataset import Dataset, number_pairs
from azmat.identity import identify
from azmat.resources.cache import cached, copy_files

ASSETS = ("near_copies.tsv",)
PARTS = {"sts3k": sts3k.DATASET, "paws": paws.DATASET}


def fetch_structure() -> Path:
    sources = {name: part.fetch() for name, part in PARTS.items()}

    def build(folder: Path) -> None:
        for name, source in sources.items():
            copy_files(source, folder / name)

    edition = "".join(identify(source).sha256[:8] for source in sources.values())
    return cached("structure", edition, build)


def read_near_copies() -> pd.DataFrame:
    """Model-written and model-labelled: a sentence with its paraphrase, then with a near copy."""
    triples = pd.read_csv(Path(__file__).parent / ASSETS[0], sep="\t", dtype=str, na_filter=False)
    rows = [
        (family + 2, sentence, other, gold, family)
        for family, (_, sentence, paraphrase, near_copy) in enumerate(triples.to_numpy())
        for other, gold in ((paraphrase, 1.0), (near_copy, 0.0))
    ]
    pairs = pd.DataFrame(rows, columns=["line", "a", "b", "gold", "family"])
    return pairs.assign(split="train", dataset="near-copies", domain="near-copies")


def read_structure(folder: Path) -> pd.DataFrame:
    """All run from 0 to 1, and are put on SemEval's scale."""
    public = (part.read(folder / name) for name, part in PARTS.items())
    pairs = number_pairs([*public, read_near_copies()])
    pairs = pairs[pairs["split"] == "train"]
    return pairs.assign(gold=5 * pairs["gold"], purpose="structure")


DATASET = Dataset(
    "STS3k's development half, PAWS-Wiki and model-labelled near copies",
    fetch_structure,
    read_structure,
    citation="\n\n".join(part.citation for part in PARTS.values()),
)
