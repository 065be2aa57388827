"""The report for programs: its figures as nested numbers, and each rated pair's predictions."""

import math
from collections.abc import Collection, Iterator, Mapping
from itertools import permutations, product
from typing import Any

import numpy as np
import pandas as pd

from azmat.experiment import scores as scoring
from azmat.experiment.report.evidence import Evidence, PhraseStudy
from azmat.experiment.scores import ALL, CONTRASTS, LABEL_CONTRASTS, SPLITS, STATISTICS, Scores
from azmat.stats.bootstrap import Estimate

# Further digits are noise that `dvc metrics diff` would report.
_DIGITS = 6

FILE = "scored_pairs.parquet"
_SCORE = "score."
_KEYS = ["set", "metric", "split", "domain", "part", "family", "text", "gold"]
# Fixed, so that a comparison does not depend on either run's parameters.
SETTINGS = {"seed": 0, "statistics": {"resamples": 2000, "confidence": 0.95}}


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
    figures: dict[str, Any] = {}
    for (split, scores), system in product(splits.items(), learners):
        figures[f"{split}_{system}"] = _round(scores.r(system).value, 4)
    figures["test_token_cosine"] = _round(evidence.test.r("token-cosine").value, 4)
    return figures | {"unconverged_fits": _solver(evidence.results.solver)["unconverged"]}


def plots(evidence: Evidence) -> dict[str, list[list[Any]]]:
    """The rows, header first, of each file for ``dvc plots``. Undefined points are left out."""
    train, held_out = (evidence.c_curve.get(scheme, {}) for scheme in ("train", "unknown"))
    # DVC's templates have no logarithmic axis.
    curve = [[c, _round(math.log10(c)), r.value, held_out[c].value] for c, r in train.items()]
    scores = [[system, evidence.test.r(system).value] for system in evidence.systems]
    loss = evidence.results.loss[["epoch", "train", "held_out"]]
    tables: dict[str, list] = {
        "c_curve": [["C", "log10_C", "train", "held_out"], *curve],
        "test_scores": [["system", "r"], *scores],
    }
    tables = {name: [row for row in rows if None not in row] for name, rows in tables.items()}
    return tables | {"autoencoder_loss": [list(loss), *([*map(_round, r)] for r in loss.values)]}


def _systems(scores: Scores) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for system in scores.predictions:
        overall: dict[str, Estimate] = {name: scores.r(system, name) for name in STATISTICS}
        figures = found[system] = {name: _round(r.value) for name, r in overall.items()}
        if why := overall["weighted_mean"].why:
            figures["undefined"] = why
        figures["intervals"] = {name: _limits(r) for name, r in overall.items()}
        figures["domains"] = _each({d: scores.in_domain(system, d) for d in scores.domains})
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
    for scheme, curve in evidence.c_curve.items():
        found.setdefault("regulariser", {})[scheme] = _each({f"{c:g}": r for c, r in curve.items()})
    return dict.fromkeys(["saturation", "grouping", "regulariser", "widths"], "not run") | found


def _solver(fits: pd.DataFrame) -> dict[str, Any]:
    return {
        "fits": len(fits),
        "unconverged": int((~fits["converged"]).sum()),
        "largest_gap": float(f"{fits['gap'].max():.3g}"),
    }


def _each(estimates: Mapping[str, Estimate], name: str = "r") -> dict[str, dict[str, Any]]:
    found = {key: {name: _round(r.value)} | _limits(r) for key, r in estimates.items()}
    return found | {key: found[key] | {"undefined": r.why} for key, r in estimates.items() if r.why}


def _limits(estimate: Estimate) -> dict[str, Any]:
    return {"low": _round(estimate.low), "high": _round(estimate.high)}


def _round(value: Any, digits: int = _DIGITS) -> Any:
    return None if pd.isna(value) else round(float(value), digits)


def scored_pairs(evidence: Evidence) -> pd.DataFrame:
    """_KEYS, where ``text`` is a hash of the sentences, and a column per system and arm."""
    results = evidence.results
    held_out = results.predictions.query("scheme in ('unknown', 'test')")
    systems = held_out.pivot(index="pair", columns="system", values="prediction")
    main = "own" if evidence.params["data"]["own_test"] else evidence.params["data"]["source"]
    scores = results.phrases["predictions"].join(systems[evidence.systems])
    tables = [_rows(main, "pearson", results.pairs, scores)]
    for name, benchmark in evidence.benchmarks.items():
        pairs, arms = (benchmark.given.phrases[key] for key in ("pairs", "predictions"))
        tested = benchmark.predictions(evidence.systems)[evidence.systems]
        scores = arms.join(tested.set_axis(pairs["pair"][pairs["split"] == "test"]))
        tables.append(_rows(name, benchmark.about["metric"], pairs, scores))
    return pd.concat(tables, ignore_index=True)


def _rows(name: str, metric: str, pairs: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    pairs = pairs[pairs["gold"].notna()].set_index("pair")
    text = pd.util.hash_pandas_object(pairs[["a", "b"]], index=False)
    keys = pairs.assign(set=name, metric=metric, text=text).reindex(columns=_KEYS)
    keys = keys.astype({"part": "string", "family": "string"})
    return keys.join(scores.astype("float32").add_prefix(_SCORE))


def systems_of(run: pd.DataFrame) -> list[str]:
    return [name.removeprefix(_SCORE) for name in run.columns if name.startswith(_SCORE)]


def matched(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Pairs match by their set, split, domain, text and rating; copies match in order."""
    keys = [key for key in _KEYS if key not in ("part", "family")]
    first, second = (run.assign(copy=run.groupby(keys).cumcount()) for run in (first, second))
    both = first.merge(second, "outer", [*keys, "copy"], suffixes=("", ".2"), indicator="found")
    return both.assign(found=both["found"] == "both")


def changes(both: pd.DataFrame, systems: Collection[str]) -> Iterator[dict[str, Any]]:
    """Second minus first, for each system whose predictions differ, corrected for their number."""
    for split, stored in SPLITS.items():
        for name, rows in both[both["split"] == stored].groupby("set"):
            shared, metric = rows[rows["found"]], rows["metric"].iloc[0]
            two = {s: shared[[_SCORE + s, f"{_SCORE}{s}.2"]].to_numpy().T for s in systems}
            changed = [s for s, (a, b) in two.items() if not np.isnan(a + b).any() and any(a != b)]
            for part, pairs in scoring.parts_of(shared).items() if changed else ():
                names = [system + run for system in changed for run in ("", ".2")]
                scores = {name: pairs[_SCORE + name].to_numpy() for name in names}
                bootstrap = scoring.resample(pairs, scores, SETTINGS, metric)
                where = {"set": name, "split": split, "part": part, "metric": metric}
                sizes = {"pairs": len(pairs), "unmatched": len(rows) - len(shared)}
                for system in changed:
                    first, second = (bootstrap.interval(system + run).value for run in ("", ".2"))
                    d = bootstrap.difference(f"{system}.2", system, comparisons=len(changed))
                    figures = {"first": first, "second": second, "difference": d.value}
                    test = {"low": d.low, "high": d.high, "p": d.p, "comparisons": len(changed)}
                    yield where | {"system": system} | sizes | figures | test
