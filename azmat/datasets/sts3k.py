"""STS3k: pairs that keep the words and change the structure, beside ordinary ones."""

import hashlib
import re
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from azmat.datasets.dataset import number_pairs, public_dataset, read_delimited
from azmat.stats.folds import sentence_groups
from azmat.tables.decoding import read_lines

ASSETS = "pins/sts3k.tsv", "pins/sts3k.toml"
_PARTS = {"ordinary": "STS3k_non_adv_indices.txt", "adversarial": "STS3k_adv_noneg_indices.txt"}


def read_sts3k(folder: Path) -> pd.DataFrame:
    """The set has no official split. Ours keeps families whole; "train" is the development half."""
    path = folder / "STS3k_all.txt"
    pairs = read_delimited(path, "sts3k", ";", header=False, first_column=0)
    pairs["part"] = "other"
    for part, file in _PARTS.items():
        pairs.loc[list(map(int, read_lines(folder / file))), "part"] = part
    pairs["family"] = families(pairs)
    # The split is defined on the text as it stands, trailing spaces and all.
    lesser = pd.Series([min(line.split(";")[:2]) for line in read_lines(path)])
    least = lesser.groupby(pairs["family"]).transform("min")
    is_odd = [hashlib.sha256(text.encode()).digest()[0] % 2 for text in least]
    return number_pairs([pairs.assign(split=np.where(is_odd, "test", "train"))])


def families(pairs: pd.DataFrame) -> np.ndarray:
    """Sentences are linked by forming a pair, or by a Jaccard index of their words above ½."""
    sentences = np.array(sorted({*pairs["a"], *pairs["b"]}), dtype=object)
    words = [set(re.findall("[a-z]{4,}", text.lower())) for text in sentences]
    sizes = np.array(list(map(len, words)))
    columns = np.unique([word for found in words for word in found], return_inverse=True)[1]
    has_word = csr_array((np.ones(len(columns)), columns, [0, *sizes.cumsum()]))
    shared = (has_word @ has_word.T).tocoo()
    alike = 2 * shared.data > sizes[shared.row] + sizes[shared.col] - shared.data
    first, second = sentences[shared.row[alike]], sentences[shared.col[alike]]
    return sentence_groups([*pairs["a"], *first], [*pairs["b"], *second])[: len(pairs)]


DATASET = public_dataset("sts3k", read_sts3k)
