"""SciEntsBank's training set: children's answers to science questions, marked by people.

Dzikovska et al., SemEval-2013 Task 7. It has no ratings, so it is not among the catalog's sets.
"""

import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from azmat.resources.pinning import SourceFailed, copy_pinned, edition, read_pins
from azmat.resources.sources import archive_at, fetch_first, mirror_folder

CREDIT = "SciEntsBank's training set (Dzikovska et al., SemEval-2013 Task 7), CC BY-SA 3.0"
URL = (
    "https://raw.githubusercontent.com/myrosia/semeval-2013-task7"
    "/5157c69f914e8c581045c03e98f96398d40a91b8/semeval-3way.zip"
)
SHA256 = "783223ff624a70a5e6435fd49798b88d87d89d362d943695003a3e9f4060dbff"
INSIDE = "training/3way/sciEntsBank/"
PINS = read_pins(Path(__file__).resolve().with_name("scientsbank.tsv"))


def read_scientsbank() -> pd.DataFrame:
    mirror = mirror_folder() / "scientsbank"
    sources = [
        (str(mirror), lambda folder: copy_pinned(mirror, folder, PINS)),
        archive_at(URL, _unpack, SHA256),
    ]
    by_hand = f"unpack {INSIDE} of {URL} as {mirror}"
    folder = fetch_first("scientsbank", edition(PINS), sources, "the data set SciEntsBank", by_hand)
    questions = (ElementTree.parse(folder / pin.path).getroot() for pin in PINS)
    rows = [
        {
            "module": question.get("module"),
            "name": question.get("id"),
            "question": question.findtext("questionText"),
            "reference": question.findtext(".//referenceAnswer"),
            "answer": answer.text,
            "label": answer.get("accuracy"),
        }
        for question in questions
        for answer in question.iter("studentAnswer")
    ]
    return pd.DataFrame(rows)


def _unpack(archive: Path, folder: Path) -> None:
    """The training files alone: the archive also holds the test sets."""
    with zipfile.ZipFile(archive) as opened:
        for name in opened.namelist():
            if name.endswith(INSIDE + PINS[0].path):
                inside = zipfile.Path(opened, name.removesuffix(PINS[0].path))
                return copy_pinned(inside, folder, PINS)
    raise SourceFailed(f"has no {INSIDE}")
