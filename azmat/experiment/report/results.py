"""What the earlier stages hand to the report."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from azmat.identity import Identity
from azmat.tasks.explain.explaining import Reasons
from azmat.text import TextPair
from azmat.version import __version__

# A study's tables by their files' names; one that was not run has none.
Study = dict[str, pd.DataFrame]
# A model's reasons for some test pairs; None where it can give none.
Explain = Callable[[str, Sequence[TextPair]], Sequence[Reasons | None]]


def source_in_use(params: dict[str, Any]) -> str | None:
    """data.source, unless the user's own pairs replace it for both training and test."""
    data = params["data"]
    return data["source"] if data["train_domains"] or not data["own_test"] else None


@dataclass(frozen=True)
class Benchmark:
    """A declared data set other than the main one."""

    # What it declares; "trains" if it has training pairs; "missing", with why, if it is not used.
    about: dict[str, Any]
    pairs: pd.DataFrame  # its test pairs
    predictions: pd.DataFrame
    phrases: Study


@dataclass(frozen=True)
class Results:
    params: dict[str, Any]
    libraries: dict[str, str]
    resources: dict[str, Identity]
    pairs: pd.DataFrame
    # The official runs, or None if the test set is not theirs.
    ranking: pd.DataFrame | None
    predictions: pd.DataFrame
    solver: pd.DataFrame
    contrasts: pd.DataFrame
    loss: pd.DataFrame
    # Its pairs, their predictions with a column per COMPOSER/ARM, and measure_effects' tables.
    phrases: Study
    benchmarks: dict[str, Benchmark]
    # By model: its system's entry in the catalog; "data", its training pairs by data set; and
    # "auc" if it has one.
    trained: dict[str, dict[str, Any]]
    explain: Explain
    saturation: Study
    grouping: Study
    regressor: Study
    # By the vectors' name: what vectors.coverage says, and "dimensions".
    coverage: dict[str, dict[str, Any]]
    word_vectors: Callable[[Sequence[str]], Any]  # a row for each word
    parse_sources: dict[str, int]
    # By data set, its sentences that the parser failed on, if there are any.
    fallbacks: dict[str, int]

    def signature(self) -> dict[str, str]:
        """A checksum for each thing that shapes a report, and under "text" all in one line."""
        contents = {
            "data": self.pairs[["split", "domain", "a", "b", "gold"]].to_numpy().tolist(),
            "resources": {role: identity.sha256 for role, identity in self.resources.items()},
            "parameters": self.params,
            "libraries": self.libraries,
        }
        parts = {"version": __version__} | {
            name: hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]
            for name, content in contents.items()
        }
        return {"text": "|".join(f"{name}:{value}" for name, value in parts.items()), **parts}
