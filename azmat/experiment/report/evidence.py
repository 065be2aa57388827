"""The figures and verdicts that the pages and metrics.json share, each computed once."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from azmat.datasets.paws import DATASET as PAWS
from azmat.experiment.report.published import TABLE_1, TABLE_2
from azmat.experiment.report.results import Benchmark, Results, Study, source_in_use
from azmat.experiment.studies.conclusions import SCHEMES, judge_conclusions
from azmat.experiment.studies.effects import ALL, SPLITS, parts_of
from azmat.experiment.studies.scores import Estimate, Scores
from azmat.tasks.explain.explaining import Reasons

_METRICS = {"pearson": "Pearson r", "spearman": "Spearman ρ"}
_TITLES = {"paws": PAWS.title, "near-copies": "model-labelled near copies"}
_ERRORS_EACH_WAY = 3
# What the other variants of each experiment are measured against.
REFERENCES = {"grouping": "depth", "saturation": "plain", "widths": "published"}
Key = TypeVar("Key")
HELPS, NO_HELP, HURTS, UNJUDGED = "helps", "does not detectably help", "hurts", "cannot be judged"


class Finding(NamedTuple):
    """The verdict on one part of a data set, which is that on its best composer."""

    study: "PhraseStudy"
    part: str
    title: str
    figure: str  # the name of the one that shows it
    composer: str
    verdict: str

    def effect(self, contrast: str, split: str) -> Estimate:
        return self.study.effects(contrast, split, self.part).get(self.composer, Estimate(None))


@dataclass(frozen=True)
class PhraseStudy:
    title: str  # of the test set
    measure: str  # such as "Spearman ρ"
    tables: Study
    name: str = ""  # of the data set, unless it is the main one

    @property
    def prefix(self) -> str:
        """Of its figures' and tables' names."""
        return self.name and f"{self.name}_"

    @property
    def parts(self) -> list[str]:
        return list(self.tables["effects"].query("split == 'test'")["part"].unique())

    @property
    def composers(self) -> list[str]:
        return list(self.tables["arms"]["composer"].unique())

    def arm(self, arm: str, split: str, part: str = ALL) -> dict[str, Estimate]:
        """By composer."""
        rows = self._rows("arms", split=split, part=part, arm=arm).itertuples()
        return {str(row.composer): Estimate.of(row.r, row.low, row.high) for row in rows}

    def effects(self, contrast: str, split: str, part: str = ALL) -> dict[str, Estimate]:
        """By composer."""
        rows = self._rows("effects", split=split, part=part, contrast=contrast).itertuples()
        return {str(row.composer): Estimate.of(row.difference, row.low, row.high) for row in rows}

    def between(self, split: str, part: str = ALL) -> dict[tuple[str, str], Estimate]:
        """One composer's "phrases" arm minus another's, for each two in one order."""
        return {
            (str(row.composer), str(row.other)): Estimate.of(row.difference, row.low, row.high)
            for row in self._rows("composers", split=split, part=part).itertuples()
        }

    def verdicts(self, contrast: str, part: str = ALL) -> dict[str, list[str]]:
        """The composers that get each verdict. To help or to hurt, both splits must agree.

        Test alone decides for a composer or a part that has no development figure.
        """
        development, test = (self.effects(contrast, split, part) for split in SPLITS)
        verdicts: dict[str, list[str]] = {HELPS: [], NO_HELP: [], HURTS: [], UNJUDGED: []}
        for name, effect in test.items():
            sides = {effect.side(), development.get(name, effect).side()}
            agreed = HELPS if sides == {"above"} else HURTS if sides == {"below"} else NO_HELP
            verdicts[UNJUDGED if "unknown" in sides else agreed].append(name)
        return verdicts

    @cached_property
    def findings(self) -> list[Finding]:
        return list(map(self._finding, self.parts))

    def _finding(self, part: str) -> Finding:
        """Of the composers with the best verdict, development chooses."""
        verdict, names = next(pair for pair in self.verdicts("phrases", part).items() if pair[1])
        development = self.effects("phrases", "development", part)
        composer = by_value({name: development.get(name, Estimate(None)) for name in names})[0]
        title, figure = self.title, f"{self.prefix}phrase_effects"
        if part != ALL:
            title, figure = f"{title}’s {part} pairs", re.sub(r"[^\w-]", "_", f"{figure}_{part}")
        elif len(self.parts) > 1:
            title += " as a whole"
        return Finding(self, part, title, figure, composer, verdict)

    def _rows(self, table: str, **wanted: str) -> pd.DataFrame:
        rows = self.tables[table]
        return rows[(rows[list(wanted)] == list(wanted.values())).all(axis="columns")]


def by_value(estimates: Mapping[Key, Estimate]) -> list[Key]:
    """The highest first, and the undefined last."""
    return sorted(
        estimates, key=lambda key: (estimates[key].value is None, -(estimates[key].value or 0))
    )


def on_side(estimates: Mapping[Key, Estimate], side: str) -> dict[Key, Estimate]:
    return {key: estimate for key, estimate in estimates.items() if estimate.side() == side}


class WorstError(NamedTuple):
    group: str  # the pair's part, or else its domain
    a: str
    b: str
    rating: float  # from 0 to 5
    score: float
    reasons: Reasons | None


class BenchmarkEvidence:
    def __init__(self, name: str, given: Benchmark, training: pd.DataFrame, params: dict) -> None:
        def scores(pairs: pd.DataFrame) -> Scores:
            return Scores(pairs, given.predictions, params, given.about["metric"])

        self.given, self.about, self.title = given, given.about, given.about["title"]
        self.parts = {part: scores(pairs) for part, pairs in parts_of(given.pairs).items()}
        self.test = self.parts[ALL]
        self.measure = "weighted mean " if len(self.test.domains) > 1 else ""
        self.measure += _METRICS[self.about["metric"]]
        self.phrases = PhraseStudy(self.title, self.measure, given.phrases, name)
        seen = set(_wordings(training))
        # Which test pairs are also training pairs.
        self.repeated = np.array([pair in seen for pair in _wordings(given.pairs)], dtype=bool)
        self.unrepeated = scores(given.pairs[~self.repeated]) if self.repeated.any() else None

    def predictions(self, systems: list[str]) -> pd.DataFrame:
        """A row per test pair, in file order, and a column per system and per COMPOSER/ARM."""
        pairs, study = self.given.pairs, self.given.phrases
        scores = self.given.predictions.pivot(index="pair", columns="system", values="prediction")
        arms = study["predictions"][(study["pairs"]["split"] == "test").to_numpy()]
        both = scores.loc[pairs["pair"], systems], arms
        return pd.concat([table.set_axis(pairs.index) for table in both], axis="columns")


class Evidence:
    def __init__(self, results: Results) -> None:
        self.results, self.params = results, results.params
        self.is_sample = source_in_use(self.params) == "sample"
        # Only SemEval's own test set can be set beside the official runs and the paper's figures.
        self.is_official = results.ranking is not None
        self.train_pairs = results.pairs.query("split == 'train'")
        self.test_pairs = results.pairs.query("split == 'test'")
        self.schemes = {
            scheme: self._scores(self.test_pairs if scheme == "test" else self.train_pairs, scheme)
            for scheme in SCHEMES
        }
        self.test, self.development = self.schemes["test"], self.schemes["unknown"]
        self.variants = [name for name in (*TABLE_1, *TABLE_2) if name != "SUGA"]
        self.headline = sorted(self.test.predictions.keys() - self.variants, key=str.lower)
        self.systems = [*self.headline, *self.variants]
        # The test has no say in which system is called the best.
        self.ranked = by_value({name: self.development.r(name) for name in self.headline})
        self.best = self.ranked[0]
        self.conclusions = judge_conclusions(self.schemes, self.is_sample)
        self.phrases = PhraseStudy(self.test_name, "weighted mean Pearson r", results.phrases)
        self.benchmarks = {
            name: BenchmarkEvidence(name, given, self.train_pairs, self.params)
            for name, given in results.benchmarks.items()
            if "missing" not in given.about
        }
        self.studies = [self.phrases, *(other.phrases for other in self.benchmarks.values())]
        self.findings = [finding for study in self.studies for finding in study.findings]

    def _scores(
        self, pairs: pd.DataFrame, scheme: str, predictions: pd.DataFrame | None = None
    ) -> Scores:
        predictions = self.results.predictions if predictions is None else predictions
        return Scores(pairs, predictions[predictions["scheme"] == scheme], self.params)

    @property
    def test_name(self) -> str:
        if self.params["data"]["own_test"]:
            return "your test data"
        return "the sample’s test pairs" if self.is_sample else "SemEval 2015"

    def rank(self, system: str) -> int | None:
        """The place that the system would have had, by the official four decimals."""
        ranking, r = self.results.ranking, self.test.r(system).value
        if ranking is None or r is None:
            return None
        return 1 + int((ranking["mean"] > round(r, 4)).sum())

    def training_sets(self, system: str) -> Counter[str]:
        """The number of pairs that it learned from, by their data set's title."""
        sizes: Counter[str] = Counter()
        for name, pairs in self.results.trained[system]["data"].items():
            if name in self.params["data"]["own_train"]:
                name = f"your {name}"
            elif re.match(r"STS20\d\d-|semeval$", name):
                name = "the sample" if self.is_sample else "SemEval 2012–2014"
            elif benchmark := self.results.benchmarks.get(name):
                name = f"{benchmark.about['title']}’s training split"
            sizes[_TITLES.get(name, name)] += pairs
        return sizes

    def worst_errors(self, test: Scores, scale: tuple[float, float] = (0, 5)) -> list[WorstError]:
        """The pairs that the best system most overrates, then those that it most underrates."""
        ratings, scores = 5 * (test.gold - scale[0]) / np.ptp(scale), test.predictions[self.best]
        order = np.argsort(-np.abs(scores - ratings), kind="stable")
        signs = np.sign(scores - ratings)[order]
        worst = np.concatenate([order[signs == sign][:_ERRORS_EACH_WAY] for sign in (1, -1)])
        pairs = test.pairs.iloc[worst]
        groups = pairs["part" if "part" in pairs else "domain"].fillna("")
        reasons = self.results.explain(self.best, list(zip(pairs["a"], pairs["b"], strict=True)))
        columns = groups, pairs["a"], pairs["b"], ratings[worst], scores[worst], reasons
        return list(map(WorstError._make, zip(*columns, strict=True)))

    @cached_property
    def below_passive(self) -> dict[str, dict[str, int]]:
        """By system and change of meaning, in how many frames it scores below the passive."""
        counts = {}
        for system, rows in self.results.contrasts.groupby("system", sort=False):
            scores = rows.pivot(index="frame", columns="kind", values="score")
            below = scores[["role swap", "negation"]].lt(scores["passive"], axis="index")
            counts[str(system)] = {str(kind): int(count) for kind, count in below.sum().items()}
        return counts

    @cached_property
    def experiments(self) -> dict[str, Scores]:
        """The held-out figures of each variant, in those experiments that were run."""
        studies = self.results.grouping, self.results.saturation, self.results.regressor
        return {
            name: self._scores(self.train_pairs, "unknown", study["predictions"])
            for name, study in zip(REFERENCES, studies, strict=True)
            if "predictions" in study
        }

    def variant_effects(self, experiment: str) -> dict[str, Estimate]:
        scores, reference = self.experiments[experiment], REFERENCES[experiment]
        others = [name for name in scores.predictions if name != reference]
        return {name: scores.difference(name, reference, len(others)) for name in others}

    def depth_signal(self, prefix: str = "") -> dict[tuple[int, int], Estimate]:
        """By the two depths. With the prefix "partial_", beyond what the words explain."""
        cells = self.results.grouping["depth_pairs"].query("depth_a <= depth_b")
        columns = ["depth_a", "depth_b", *(prefix + name for name in ("r", "low", "high"))]
        return {(x, y): Estimate.of(*r) for x, y, *r in cells[columns].itertuples(index=False)}

    @cached_property
    def first_shares(self) -> dict[str, float]:
        """By variant, the first singular value's share, averaged over labels by their triples."""
        firsts = self.results.saturation["spectra"].query("rank == 1")
        return {
            str(variant): float(np.average(rows["share"], weights=rows["triples"]))
            for variant, rows in firsts.groupby("variant", sort=False)
        }

    @cached_property
    def c_curve(self) -> dict[str, dict[float, Estimate]]:
        """By scheme ("train" or "unknown") and then by C; empty if it was not run."""
        if (table := self.results.regressor.get("c_curve")) is None:
            return {}
        table = table.assign(system=table["C"].map(repr)).sort_values("C", kind="stable")
        curves = {key: self._scores(self.train_pairs, key, table) for key in ("train", "unknown")}
        return {
            scheme: {float(c): r for c, r in scores.of().items()}
            for scheme, scores in curves.items()
        }

    @cached_property
    def without_overlap(self) -> dict[str, Scores]:
        """The test without the "pairs" that are training pairs, or that share "sentences"."""
        train, test = (
            pairs[["a", "b"]].to_numpy() for pairs in (self.train_pairs, self.test.pairs)
        )
        pairs, sentences = set(map(frozenset, train)), set(train.flat)
        kept = {
            "pairs": [frozenset(pair) not in pairs for pair in test],
            "sentences": [sentences.isdisjoint(pair) for pair in test],
        }
        return {
            name: self._scores(self.test.pairs.loc[rows], "test") for name, rows in kept.items()
        }


def _wordings(pairs: pd.DataFrame) -> Iterator[frozenset[str]]:
    """Sets that borrow from each other differ in case, spacing and punctuation."""
    for pair in zip(pairs["a"], pairs["b"], strict=True):
        yield frozenset(re.sub(r"\W", "", text.lower()) for text in pair)
