"""The report's figures as nested numbers, for ``dvc metrics`` and for scripts."""

import math
from collections.abc import Mapping
from itertools import permutations
from typing import Any

import pandas as pd

from azmat.experiment.report.evidence import Evidence, PhraseStudy
from azmat.experiment.studies.effects import ALL, CONTRASTS, LABEL_CONTRASTS, SPLITS
from azmat.experiment.studies.scores import STATISTICS, Estimate, Scores

# Further digits are noise that `dvc metrics diff` would report.
_DIGITS = 6


def metrics(evidence: Evidence) -> dict[str, Any]:
    """Pearson's r, unless a benchmark names its metric. An undefined one is None, with why."""
    results, test = evidence.results, _systems(evidence.test)
    if evidence.is_official:
        for system, figures in test.items():
            figures["rank"] = evidence.rank(system)
    pairs = permutations(evidence.headline, 2)
    differences = {" - ".join(pair): evidence.test.difference(*pair) for pair in pairs}
    fits = results.solver.groupby("system", sort=False)
    return {
        "sample": evidence.is_sample,
        "official_test_set": evidence.is_official,
        "pairs": {"train": len(evidence.train_pairs), "test": len(evidence.test)},
        "test": test,
        "development": {name: _systems(evidence.schemes[name]) for name in ("unknown", "known")},
        "differences": _each(differences, "difference"),
        "phrases": _phrases(evidence.phrases, ALL),
        "benchmarks": {name: _benchmark(evidence, name) for name in results.benchmarks},
        "trained": {
            system: {key: record[key] for key in ("data", "auc") if key in record}
            for system, record in results.trained.items()
            if system in evidence.headline
        },
        "conclusions": {name: judged.verdict for name, judged in evidence.conclusions.items()},
        "contrasts": {
            "frames": results.contrasts["frame"].nunique(),
            "below_passive": evidence.below_passive,
        },
        "experiments": _experiments(evidence),
        "solver": _solver(results.solver) | {"systems": {key: _solver(rows) for key, rows in fits}},
        "overlap": {
            name: {
                "test_pairs": len(evidence.test) - len(scores),
                "without": _each(scores.of(evidence.systems)),
            }
            for name, scores in evidence.without_overlap.items()
        },
        "coverage": {
            name: {key: _round(counts[key]) for key in ("token_coverage", "type_coverage")}
            for name, counts in results.coverage.items()
        },
        "parses": results.parse_sources,
        "fallbacks": results.fallbacks,
        "signature": results.signature(),
    }


def summary(evidence: Evidence) -> dict[str, Any]:
    """Few enough weighted means for ``dvc exp show``, with development first: choose by it."""
    learners = [name for name in evidence.headline if evidence.results.trained[name]["data"]]
    splits = {"dev": evidence.development, "test": evidence.test}
    splits |= {f"test_{name}": benchmark.test for name, benchmark in evidence.benchmarks.items()}
    figures: dict[str, Any] = {
        f"{split}_{system}": _round(scores.r(system).value, 4)
        for split, scores in splits.items()
        for system in learners
    }
    figures["test_token_cosine"] = _round(evidence.test.r("token-cosine").value, 4)
    return figures | {"unconverged_fits": _solver(evidence.results.solver)["unconverged"]}


def plots(evidence: Evidence) -> dict[str, list[list[Any]]]:
    """The rows, header first, of each file for ``dvc plots``. Undefined points are left out."""
    train, held_out = (evidence.c_curve.get(scheme, {}) for scheme in ("train", "unknown"))
    # DVC's templates have no logarithmic axis.
    curve = [[c, _round(math.log10(c)), r.value, held_out[c].value] for c, r in train.items()]
    scores = [[system, evidence.test.r(system).value] for system in evidence.systems]
    loss = evidence.results.loss[["epoch", "train", "held_out"]]
    return {
        "c_curve": [
            ["C", "log10_C", "train", "held_out"],
            *(row for row in curve if None not in row),
        ],
        "autoencoder_loss": [list(loss), *(list(map(_round, row)) for row in loss.to_numpy())],
        "test_scores": [["system", "r"], *(row for row in scores if None not in row)],
    }


def _systems(scores: Scores) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for system in scores.predictions:
        overall: dict[str, Estimate] = {name: scores.r(system, name) for name in STATISTICS}
        figures = found[system] = {name: _round(r.value) for name, r in overall.items()}
        if why := overall["weighted_mean"].why:
            figures["undefined"] = why
        figures["intervals"] = {name: _limits(r) for name, r in overall.items()}
        figures["domains"] = _each(
            {name: scores.in_domain(system, name) for name in scores.domains}
        )
    return found


def _phrases(study: PhraseStudy, part: str) -> dict[str, Any]:
    found = {}
    for split in SPLITS:
        effects = {name: study.effects(name, split, part) for name in CONTRASTS | LABEL_CONTRASTS}
        effects["composers"] = {" - ".join(two): d for two, d in study.between(split, part).items()}
        found[split] = {name: _each(figures, "difference") for name, figures in effects.items()}
    return found


def _benchmark(evidence: Evidence, name: str) -> dict[str, Any]:
    if (benchmark := evidence.benchmarks.get(name)) is None:
        return {"missing": evidence.results.benchmarks[name].about["missing"]}
    return {
        "metric": benchmark.about["metric"],
        "pairs": {part: len(scores) for part, scores in benchmark.parts.items()},
        "repeated_pairs": int(benchmark.repeated.sum()),
        "test": {
            system: _each({part: scores.r(system) for part, scores in benchmark.parts.items()})
            for system in evidence.systems
        },
        "phrases": {part: _phrases(benchmark.phrases, part) for part in benchmark.phrases.parts},
    }


def _experiments(evidence: Evidence) -> dict[str, Any]:
    found: dict[str, Any] = {name: _each(run.of()) for name, run in evidence.experiments.items()}
    if "saturation" in found:
        for variant, share in evidence.first_shares.items():
            found["saturation"][variant]["first_share"] = _round(share)
    if evidence.c_curve:
        found["regulariser"] = {
            scheme: _each({f"{c:g}": r for c, r in curve.items()})
            for scheme, curve in evidence.c_curve.items()
        }
    return dict.fromkeys(["saturation", "grouping", "regulariser", "widths"], "not run") | found


def _solver(fits: pd.DataFrame) -> dict[str, Any]:
    return {
        "fits": len(fits),
        "unconverged": int((~fits["converged"]).sum()),
        "largest_gap": float(f"{fits['gap'].max():.3g}"),
    }


def _each(estimates: Mapping[str, Estimate], name: str = "r") -> dict[str, dict[str, Any]]:
    return {
        key: {name: _round(r.value)} | _limits(r) | ({"undefined": r.why} if r.why else {})
        for key, r in estimates.items()
    }


def _limits(estimate: Estimate) -> dict[str, Any]:
    return {"low": _round(estimate.low), "high": _round(estimate.high)}


def _round(value: Any, digits: int = _DIGITS) -> Any:
    return None if pd.isna(value) else round(float(value), digits)
