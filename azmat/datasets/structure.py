"""The pairs that teach structure: STS3k's development half, PAWS, and our own near copies.

PAWS-Wiki's development pairs have nearly the same words, and are labelled 1 if they are
paraphrases. These are labels, not ratings, so that set only trains.
"""

from pathlib import Path

import pandas as pd

from azmat.datasets import sts3k
from azmat.datasets.dataset import Dataset, number_pairs, public_dataset, read_delimited
from azmat.files import identify
from azmat.resources.cache import cached, copy_files
from azmat.stats.folds import sentence_groups

ASSETS = "near_copies.tsv", "pins/paws.tsv", "pins/paws.toml"


def read_paws(folder: Path) -> pd.DataFrame:
    pairs = read_delimited(folder / "dev.tsv", "paws")
    family = sentence_groups(pairs["a"], pairs["b"])
    return number_pairs([pairs.assign(split="train", family=family)])


PAWS = public_dataset("paws", read_paws)
PARTS = {"sts3k": sts3k.DATASET, "paws": PAWS}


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


_TITLE = "STS3k's development half, PAWS-Wiki and model-labelled near copies"
_CITATION = "\n\n".join(part.citation for part in PARTS.values())
DATASET = Dataset(_TITLE, fetch_structure, read_structure, citation=_CITATION)
