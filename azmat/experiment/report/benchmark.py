"""The figures on one further benchmark, each computed once."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from azmat.experiment.report.phrase_study import PhraseStudy
from azmat.experiment.report.results import Benchmark
from azmat.experiment.studies.effects import ALL, parts_of
from azmat.experiment.studies.scores import Scores

_METRICS = {"pearson": "Pearson r", "spearman": "Spearman ρ"}


class BenchmarkEvidence:
    def __init__(
        self, name: str, given: Benchmark, training: pd.DataFrame, params: Mapping[str, Any]
    ) -> None:
        self.name, self.given, self.about, self._params = name, given, given.about, params
        self.title: str = self.about["title"]
        self.parts = {part: self._scores(its) for part, its in parts_of(given.pairs).items()}
        self.test = self.parts[ALL]
        self.measure = "weighted mean " * (len(self.test.domains) > 1)
        self.measure += _METRICS[self.about["metric"]]
        self.phrases = PhraseStudy(self.title, self.measure, given.phrases, f"{name}_")
        seen = set(_wordings(training))
        # Which test pairs are also training pairs.
        self.repeated = pd.Series([it in seen for it in _wordings(given.pairs)], given.pairs.index)

    @cached_property
    def without_repeated(self) -> Scores:
        return self._scores(self.given.pairs[~self.repeated])

    def _scores(self, pairs: pd.DataFrame) -> Scores:
        return Scores(pairs, self.given.predictions, self._params, self.about["metric"])

    def predictions(self, systems: list[str]) -> pd.DataFrame:
        """A row per test pair, in file order, and a column per system and per COMPOSER/ARM."""
        table, study = self.given.predictions, self.given.phrases
        scores = table.pivot(index="pair", columns="system", values="prediction")
        arms = study["predictions"][(study["pairs"]["split"] == "test").to_numpy()]
        both = scores.loc[self.given.pairs["pair"], systems], arms
        return pd.concat([it.set_axis(self.given.pairs.index) for it in both], axis="columns")


def _wordings(pairs: pd.DataFrame) -> Iterator[frozenset[str]]:
    """Sets that borrow from each other differ in case, spacing and punctuation."""
    for pair in zip(pairs["a"], pairs["b"], strict=True):
        yield frozenset(re.sub(r"\W", "", text.lower()) for text in pair)
