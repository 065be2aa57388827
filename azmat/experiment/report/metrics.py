"""The report's figures as nested numbers, for ``dvc metrics`` and for scripts."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.phrase_study import PhraseStudy
from azmat.experiment.report.sections.contrasts import below_passive
from azmat.experiment.report.sections.open_points import first_shares
from azmat.experiment.report.signature import signature
from azmat.experiment.studies.effects import ALL, CONTRASTS, LABEL_CONTRASTS, SPLITS
from azmat.experiment.studies.scores import STATISTICS, Estimate, Scores

# Further digits are noise that `dvc metrics diff` would report.
_DIGITS = 6
_COMPARED = (("static", "token-cosine"), ("contextual", "encoder-cosine"), ("SUGA", "token-cosine"))


def metrics(evidence: Evidence) -> dict[str, Any]:
    """Pearson's r, unless a benchmark names its metric. An undefined one is None, with why."""
    results = evidence.results
    test = _systems(evidence.test)
    if evidence.is_official:
        for system, figures in test.items():
            figures["rank"] = evidence.rank(system)
    return {
        "sample": evidence.is_sample,
        "official_test_set": evidence.is_official,
        "pairs": {"train": len(evidence.train_pairs), "test": len(evidence.test)},
        "test": test,
        "development": {it: _systems(evidence.schemes[it]) for it in ("unknown", "known")},
        "differences": {
            f"{first} - {second}": _figure(evidence.test.difference(first, second), "difference")
            for first, second in _COMPARED
        },
        "phrases": _phrases(evidence.phrases, ALL),
        "benchmarks": {name: _benchmark(evidence, name) for name in results.benchmarks},
        "trained": {
            system: {key: it[key] for key in ("data", "auc") if key in it}
            for system, it in results.trained.items()
            if system in evidence.headline
        },
        "conclusions": {name: it.verdict for name, it in evidence.conclusions.items()},
        "contrasts": {
            "frames": results.contrasts["frame"].nunique(),
            "below_passive": below_passive(results.contrasts),
        },
        "experiments": _experiments(evidence),
        "solver": {
            **_solver(results.solver),
            "systems": {k: _solver(it) for k, it in results.solver.groupby("system", sort=False)},
        },
        "overlap": {
            name: {
                "test_pairs": len(evidence.test) - len(scores),
                "without": _each({system: scores.r(system) for system in evidence.systems}),
            }
            for name, scores in evidence.without_overlap.items()
        },
        "coverage": {
            name: {key: _round(it[key]) for key in ("token_coverage", "type_coverage")}
            for name, it in results.coverage.items()
        },
        "parses": results.parse_sources,
        "fallbacks": results.fallbacks,
        "signature": signature(results),
    }


def summary(evidence: Evidence) -> dict[str, Any]:
    """Few enough weighted means for ``dvc exp show``, with development first: choose by it."""
    figures: dict[str, Any] = {
        f"{split}_{system}": _round(scores.r(system).value, 4)
        for split, scores in (("dev", evidence.unknown), ("test", evidence.test))
        for system in ("static", "contextual", "SUGA")
    }
    figures["test_token_cosine"] = _round(evidence.test.r("token-cosine").value, 4)
    for name, it in evidence.benchmarks.items():
        for system in ("static", "contextual"):
            figures[f"test_{name}_{system}"] = _round(it.test.r(system).value, 4)
    figures["unconverged_fits"] = _solver(evidence.results.solver)["unconverged"]
    return figures


def plots(evidence: Evidence) -> dict[str, list[list[Any]]]:
    """The rows, header first, of each file for ``dvc plots``. Undefined points are left out."""
    train, held_out = (evidence.c_curve.get(scheme, {}) for scheme in ("train", "unknown"))
    # DVC's templates have no logarithmic axis.
    curve = [[c, _round(math.log10(c)), r.value, held_out[c].value] for c, r in train.items()]
    scores = [[system, evidence.test.r(system).value] for system in evidence.systems]
    loss = evidence.results.loss
    return {
        "c_curve": [["C", "log10_C", "train", "held_out"], *(it for it in curve if None not in it)],
        "autoencoder_loss": [
            ["epoch", "train", "held_out"],
            *([int(it.epoch), _round(it.train), _round(it.held_out)] for it in loss.itertuples()),
        ],
        "test_scores": [["system", "r"], *(row for row in scores if row[-1] is not None)],
    }


def _systems(scores: Scores) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for system in scores.predictions:
        overall: dict[str, Estimate] = {it: scores.r(system, it) for it in STATISTICS}
        found[system] = {name: _round(r.value) for name, r in overall.items()}
        if why := overall["weighted_mean"].why:
            found[system]["undefined"] = why
        found[system]["intervals"] = {
            name: {"low": _round(r.low), "high": _round(r.high)} for name, r in overall.items()
        }
        found[system]["domains"] = _each(
            {it: scores.in_domain(system, it) for it in scores.domains}
        )
    return found


def _phrases(study: PhraseStudy, part: str) -> dict[str, Any]:
    found = {}
    for split in SPLITS:
        effects = {it: study.effects(it, split, part) for it in CONTRASTS | LABEL_CONTRASTS}
        effects["composers"] = {" - ".join(k): it for k, it in study.between(split, part).items()}
        found[split] = {name: _each(it, "difference") for name, it in effects.items()}
    return found


def _benchmark(evidence: Evidence, name: str) -> dict[str, Any]:
    if (it := evidence.benchmarks.get(name)) is None:
        return {"missing": evidence.results.benchmarks[name].about["missing"]}
    return {
        "metric": it.about["metric"],
        "pairs": {part: len(scores) for part, scores in it.parts.items()},
        "repeated_pairs": int(it.repeated.sum()),
        "test": {
            system: _each({part: scores.r(system) for part, scores in it.parts.items()})
            for system in evidence.systems
        },
        "phrases": {part: _phrases(it.phrases, part) for part in it.phrases.parts},
    }


def _experiments(evidence: Evidence) -> dict[str, Any]:
    found: dict[str, Any] = dict.fromkeys(
        ["saturation", "grouping", "regulariser", "widths"], "not run"
    )
    for name, scores in evidence.experiments.items():
        found[name] = _each({variant: scores.r(variant) for variant in scores.predictions})
    if "saturation" in evidence.experiments:
        for variant, share in first_shares(evidence.results.saturation["spectra"]).items():
            found["saturation"][variant]["first_share"] = _round(share)
    if evidence.c_curve:
        found["regulariser"] = {
            scheme: _each({f"{c:g}": r for c, r in curve.items()})
            for scheme, curve in evidence.c_curve.items()
        }
    return found


def _solver(fits: pd.DataFrame) -> dict[str, Any]:
    return {
        "fits": len(fits),
        "unconverged": int((~fits["converged"]).sum()),
        "largest_gap": float(f"{fits['gap'].max():.3g}"),
    }


def _each(estimates: Mapping[str, Estimate], name: str = "r") -> dict[str, dict[str, Any]]:
    return {key: _figure(it, name) for key, it in estimates.items()}


def _figure(it: Estimate, name: str) -> dict[str, Any]:
    figure = {name: _round(it.value), "low": _round(it.low), "high": _round(it.high)}
    return {**figure, "undefined": it.why} if it.why else figure


def _round(value: Any, digits: int = _DIGITS) -> float | None:
    return None if pd.isna(value) else round(float(value), digits)
