"""A tiny made-up workspace, in which the replica's real stages run."""

import numpy as np
import pandas as pd

from azmat.artifacts import write_table
from azmat.experiment.stages import layout
from azmat.files import stamp
from azmat.resources.vector_files import import_vectors
from azmat.settings import default_params
from azmat.trees.table import write_sentences
from tests.compose.made_up import WORDS, over, random_vectors
from tests.conftest import run_stage

FEATURES = ("train matrices", "train autoencoder", "features replica")
FIT_AND_TEST = ("fit replica", "predict replica semeval")
TOY = layout.VECTORS / "toy"
FOLDERS = {"parser": layout.PARSER, **{f"vectors.{it}": TOY for it in "UGA"}}


def toy_params(**changes):
    params = default_params()
    params["vectors"] = dict.fromkeys(params["vectors"], "toy")
    params["blocks"] |= {"words": 6, "max_depth": 3}
    params["autoencoder"] |= {"dimensions": 4, "max_epochs": 2}
    params["cross_validation"]["folds"] = 3
    for section, values in changes.items():
        params[section] |= values
    return params


def run(params, *stages):
    for stage in stages:
        run_stage(params, *stage.split())


def make_workspace(domains=("news", "forum", "captions"), test_seed=1):
    """In the current folder. A pair's rating is the share of its words that were left alone."""
    rows, parsed = [], []
    for split, count, seed in (("train", 60, 0), ("test", 20, test_seed)):
        generator = np.random.default_rng(seed)
        for line in range(count):
            words = generator.choice([*WORDS, "zzqx"], generator.integers(4, 9))
            kept = generator.random(len(words)) < generator.random()
            kept[0] = False
            other = np.where(kept, words, generator.choice(WORDS, len(words)))
            a, b = over([*words, "w0"], generator), over(other.tolist(), generator)
            parsed.append((a, b))
            rows.append((split, domains[line % len(domains)], a.text, b.text, 5 * kept.mean()))
    pairs = pd.DataFrame(rows, columns=["split", "domain", "a", "b", "gold"])
    pairs = pairs.assign(pair=[*range(60), *range(20)], dataset=pairs["domain"])
    for name, rows in (("training", slice(60)), ("semeval", slice(60, None))):
        write_table(layout.set_folder(name) / "pairs.parquet", pairs[rows])
        sentences = sorted((it for pair in parsed[rows] for it in pair), key=lambda it: it.text)
        write_sentences(layout.set_folder(name) / "trees/0.parquet", sentences)
    write_sentences(layout.CORPUS / "0.parquet", [])

    layout.PARSER.mkdir(parents=True, exist_ok=True)
    stamp(layout.PARSER, "none")
    if not TOY.exists():
        make_store(TOY, random_vectors(offset=2))
    return pairs, parsed


def make_store(folder, vectors):
    folder.mkdir(parents=True)
    text = folder.with_suffix(".txt")
    text.write_text("".join(f"{w} {' '.join(map(str, v))}\n" for w, v in vectors.table.items()))
    import_vectors(text, folder)
    stamp(folder, folder.name)
