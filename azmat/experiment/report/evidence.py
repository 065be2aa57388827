"""The figures that the page and metrics.json share, each computed once."""

from functools import cached_property

import pandas as pd

from azmat.experiment.report.benchmark import BenchmarkEvidence
from azmat.experiment.report.phrase_study import PhraseStudy
from azmat.experiment.report.results import ABLATIONS, NODE_KINDS, Results, source_in_use
from azmat.experiment.studies.conclusions import judge_conclusions
from azmat.experiment.studies.scores import Estimate, Scores


class Evidence:
    def __init__(self, results: Results) -> None:
        self.results, self.params = results, results.params
        self.is_sample = source_in_use(self.params) == "sample"
        # Only SemEval's own test set can be set beside the official runs and the paper's figures.
        self.is_official = results.ranking is not None
        pairs = results.pairs
        self.train_pairs = pairs[pairs["split"] == "train"]
        self.test_pairs = pairs[pairs["split"] == "test"]
        self.test = self._scores(self.test_pairs, results.predictions, "test")
        self.known = self._scores(self.train_pairs, results.predictions, "known")
        self.unknown = self._scores(self.train_pairs, results.predictions, "unknown")
        self.schemes = {"unknown": self.unknown, "known": self.known, "test": self.test}
        variants = [*ABLATIONS[1:], *NODE_KINDS]
        self.headline = sorted(self.test.predictions.keys() - variants, key=str.lower)
        self.systems = [*self.headline, *variants]
        self.phrases = PhraseStudy(self.test_name, "weighted mean Pearson r", results.phrases)
        self.benchmarks = {
            name: BenchmarkEvidence(name, it, self.train_pairs, self.params)
            for name, it in results.benchmarks.items()
            if "missing" not in it.about
        }

        self.conclusions = judge_conclusions(self.schemes, self.is_sample)

    def _scores(self, pairs: pd.DataFrame, predictions: pd.DataFrame, scheme: str) -> Scores:
        return Scores(pairs, predictions[predictions["scheme"] == scheme], self.params)

    @property
    def test_name(self) -> str:
        if self.params["data"]["own_test"]:
            return "your test data"
        return "the sample’s test pairs" if self.is_sample else "SemEval 2015"

    @property
    def held_out(self) -> str:
        """How development figures are got."""
        if len(self.unknown.domains) > 1:
            return "each training domain held out in turn"
        return "groups of sentences held out in turn, as there is one training domain"

    @property
    def confidence(self) -> str:
        return f"{100 * self.params['statistics']['confidence']:g}%"

    def rank(self, system: str) -> int | None:
        """The place that the system would have had, by the official four decimals."""
        ranking, r = self.results.ranking, self.test.r(system).value
        if ranking is None or r is None:
            return None
        return 1 + int((ranking["mean"] > round(r, 4)).sum())

    @cached_property
    def experiments(self) -> dict[str, Scores]:
        """The held-out figures of each variant, in those experiments that were run."""
        results = self.results
        studies = {
            "grouping": results.grouping,
            "saturation": results.saturation,
            "widths": results.regressor,
        }
        return {
            name: self._scores(self.train_pairs, study["predictions"], "unknown")
            for name, study in studies.items()
            if "predictions" in study
        }

    @cached_property
    def c_curve(self) -> dict[str, dict[float, Estimate]]:
        """By scheme ("train" or "unknown") and then by C; empty if it was not run."""
        if (table := self.results.regressor.get("c_curve")) is None:
            return {}
        table = table.assign(system=table["C"].map(repr)).sort_values("C", kind="stable")
        curves = {it: self._scores(self.train_pairs, table, it) for it in ("train", "unknown")}
        return {
            scheme: {float(c): scores.r(c) for c in scores.predictions}
            for scheme, scores in curves.items()
        }

    @cached_property
    def repeated(self) -> pd.Series:
        """Which rated test pairs are also training pairs, in either order."""
        seen = set(map(frozenset, zip(self.train_pairs["a"], self.train_pairs["b"], strict=True)))
        pairs = self.test.pairs
        found = [frozenset(pair) in seen for pair in zip(pairs["a"], pairs["b"], strict=True)]
        return pd.Series(found, pairs.index, dtype=bool)

    @cached_property
    def sharing(self) -> pd.Series:
        """Which rated test pairs have at least one sentence of the training data."""
        seen = {*self.train_pairs["a"], *self.train_pairs["b"]}
        return self.test.pairs["a"].isin(seen) | self.test.pairs["b"].isin(seen)

    @cached_property
    def without_overlap(self) -> dict[str, Scores]:
        return {
            name: self._scores(self.test.pairs[~overlap], self.results.predictions, "test")
            for name, overlap in (("pairs", self.repeated), ("sentences", self.sharing))
        }
