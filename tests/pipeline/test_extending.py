"""The recipes of docs/extending.md, followed to the letter in a lab-mate's clone."""

import hashlib
import re
import textwrap

import pandas as pd

from azmat.catalog import SYSTEMS
from tests.conftest import ROOT
from tests.pipeline.driver import system_stages

PARSER = """
from azmat.trees.tree import Dependencies
from azmat.trees.sentence import Sentence

class load:
    def __init__(self, folder): ...
    def parse(self, texts, tokenized=False):
        for text in texts:
            words = tuple(text.split())
            tags, heads = ("X",) * len(words), tuple(range(-1, len(words) - 1))
            labels = ("root", *["dep"] * (len(words) - 1))
            yield Sentence(text, Dependencies(words, words, tags, tags, heads, labels, "ud"))
"""


def blocks(heading):
    section = (ROOT / "docs/extending.md").read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"(?s)```\w+\n(.*?)```", section)


def test_a_system_a_data_set_and_a_parser_are_each_a_module_and_a_declaration(clone, scratch):
    system, declaration = blocks("A system")
    (clone / "azmat/systems/length.py").write_text(system)
    data = b"a,b,gold\n" + b"".join(
        b"No%s gain,No pain,%d\n" % (b" x" * n, 12 - n) for n in range(12)
    )
    (scratch / "proverbs").mkdir()
    (scratch / "proverbs/pairs.csv").write_bytes(data)
    module = blocks("A data set")[0].replace("52_117", str(len(data)))
    module = module.replace("the file's SHA-256", hashlib.sha256(data).hexdigest())
    (clone / "azmat/datasets/proverbs.py").write_text(module)
    catalog = (clone / "azmat/catalog.yaml").read_text()
    catalog = catalog.replace("\nsystems:\n", f"\nsystems:\n{textwrap.indent(declaration, '  ')}")
    (clone / "azmat/catalog.yaml").write_text(f"{catalog}  proverbs: azmat.datasets.proverbs\n")
    clone.env["AZMAT_MIRROR"] = str(scratch)
    clone.set({"data.benchmarks": ["proverbs"]})

    assert clone.build("dvc") == {
        *("name_resources", *system_stages("length"), "study_phrases_own", "write_report"),
        *(f"{stage}@proverbs" for stage in ("download", "parse_set", "encode_set")),
        *(f"{stage}@proverbs" for stage in ("pool", "study_phrases")),
        *(f"features_set@{name}-proverbs" for name in (*SYSTEMS, "length")),
        *(f"predict@{name}-proverbs" for name in (*SYSTEMS, "length")),
    }
    scores = pd.read_parquet(clone / "data/predictions/length-proverbs.parquet")["prediction"]
    assert scores[:3].tolist() == [5, 10 / 3, 2.5]

    (clone / "azmat/trees/parsers/udpipe.py").write_text(PARSER)
    clone.append("azmat/trees/parsers/__init__.py", blocks("A parser")[0])
    (scratch / "english.udpipe").touch()
    (scratch / "text.txt").write_text("one two\n")
    command = "python", "-m", "azmat"
    assert "two)" in clone.run(*command, "parse", scratch / "text.txt", "--parser", scratch)
    scored = clone.run(*command, "score", scratch / "proverbs/pairs.csv", "--model", "length")
    assert "No x x gain,No pain,10,2.5," in scored
