"""What the stages hand to the report, and the verdicts that its pages and metrics.json share."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from azmat.datasets.structure import PAWS
from azmat.experiment.scores import ALL, SPLITS, Scores, parts_of
from azmat.experiment.stages.conclusions import SCHEMES, judge_conclusions
from azmat.files import Identity, package_data
from azmat.stats.bootstrap import Estimate
from azmat.tasks.explain.explaining import Reasons
from azmat.text import TextPair
from azmat.version import __version__

# A study's tables by their files' names; one that was not run has none.
Study = dict[str, pd.DataFrame]
# A model's reasons for some test pairs; None where it can give none.
Explain = Callable[[str, Sequence[TextPair]], Sequence[Reasons | None]]

ASSETS = ("published.toml",)
PUBLISHED = SimpleNamespace(**package_data(__file__, ASSETS[0]))
_METRICS = {"pearson": "Pearson r", "spearman": "Spearman ρ"}
_TITLES = {"paws": PAWS.title, "near-copies": "model-labelled near copies"}
_ERRORS_EACH_WAY = 3
# What the other variants of each experiment are measured against.
REFERENCES = {"grouping": "depth", "saturation": "plain", "widths": "published"}
Key = TypeVar("Key")
HELPS, NO_HELP, HURTS, UNJUDGED = "helps", "does not detectably help", "hurts", "cannot be judged"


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
    # By model: its system's entry in the catalog, "data" (training pairs by set), and any "auc".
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
        parts = {"version": __version__}
        for name, content in contents.items():
            parts[name] = sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]
        return {"text": "|".join(f"{name}:{value}" for name, value in parts.items()), **parts}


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
        rows: Any = self._rows("composers", split=split, part=part).itertuples()
        return {(r.composer, r.other): Estimate.of(r.difference, r.low, r.high) for r in rows}

    def verdicts(self, contrast: str, part: str = ALL) -> dict[str, list[str]]:
        """The composers that get each verdict. To help or to hurt, both splits must agree."""
        # Test alone decides for a composer or a part that has no development figure.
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
    return sorted(estimates, key=lambda k: (estimates[k].value is None, -(estimates[k].value or 0)))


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
        pairs = dict.fromkeys(SCHEMES, self.train_pairs) | {"test": self.test_pairs}
        self.schemes = {scheme: self._scores(pairs[scheme], scheme) for scheme in SCHEMES}
        self.test, self.development = self.schemes["test"], self.schemes["unknown"]
        self.variants = [name for name in PUBLISHED.TABLE_1 | PUBLISHED.TABLE_2 if name != "SUGA"]
        self.headline = sorted(self.test.predictions.keys() - self.variants, key=str.lower)
        self.systems = [*self.headline, *self.variants]
        # The test has no say in which system is called the best.
        self.ranked = by_value({name: self.development.r(name) for name in self.headline})
        self.best = self.ranked[0]
        self.conclusions = judge_conclusions(self.schemes, self.is_sample)
        self.phrases = PhraseStudy(self.test_name, "weighted mean Pearson r", results.phrases)
        used = {name: one for name, one in results.benchmarks.items() if "missing" not in one.about}
        given = self.train_pairs, self.params
        self.benchmarks = {name: BenchmarkEvidence(name, one, *given) for name, one in used.items()}
        self.studies = [self.phrases, *(other.phrases for other in self.benchmarks.values())]
        self.findings = [finding for study in self.studies for finding in study.findings]

    def _scores(self, pairs: pd.DataFrame, scheme: str, table: Any = None) -> Scores:
        table = self.results.predictions if table is None else table
        return Scores(pairs, table[table["scheme"] == scheme], self.params)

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
        run = (pair for pair in zip(REFERENCES, studies, strict=True) if "predictions" in pair[1])
        return {
            n: self._scores(self.train_pairs, "unknown", study["predictions"]) for n, study in run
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
        variants = firsts.groupby("variant", sort=False)
        return {str(v): float(np.average(at["share"], weights=at["triples"])) for v, at in variants}

    @cached_property
    def c_curve(self) -> dict[str, dict[float, Estimate]]:
        """By scheme ("train" or "unknown") and then by C; empty if it was not run."""
        if (table := self.results.regressor.get("c_curve")) is None:
            return {}
        table = table.assign(system=table["C"].map(repr)).sort_values("C", kind="stable")
        curves = {key: self._scores(self.train_pairs, key, table) for key in ("train", "unknown")}
        return {key: {float(c): r for c, r in curves[key].of().items()} for key in curves}

    @cached_property
    def without_overlap(self) -> dict[str, Scores]:
        """The test without the "pairs" that are training pairs, or that share "sentences"."""
        train, test = (both[["a", "b"]].to_numpy() for both in (self.train_pairs, self.test.pairs))
        pairs, sentences = set(map(frozenset, train)), set(train.flat)
        kept = {"pairs": [frozenset(pair) not in pairs for pair in test]}
        kept["sentences"] = list(map(sentences.isdisjoint, test))
        return {name: self._scores(self.test.pairs.loc[kept[name]], "test") for name in kept}


def _wordings(pairs: pd.DataFrame) -> Iterator[frozenset[str]]:
    """Sets that borrow from each other differ in case, spacing and punctuation."""
    for pair in zip(pairs["a"], pairs["b"], strict=True):
        yield frozenset(re.sub(r"\W", "", text.lower()) for text in pair)
