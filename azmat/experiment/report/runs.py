"""Every rated pair's predictions, kept with the report, and a paired test of two such runs."""

from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from azmat.experiment.report.evidence import Evidence
from azmat.experiment.studies.effects import SPLITS, parts_of, resample
from azmat.stats.bootstrap import FEWEST_PAIRS, Bootstrap

FILE = "scored_pairs.parquet"
_SCORE = "score."
_KEYS = ["set", "metric", "split", "domain", "part", "family", "text", "gold"]
# Fixed, so that a comparison does not depend on either run's parameters.
SETTINGS = {"seed": 0, "statistics": {"resamples": 2000, "confidence": 0.95}}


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
            changed = [
                system
                for system in systems
                if (two := shared[[_SCORE + system, f"{_SCORE}{system}.2"]]).notna().all(axis=None)
                and (two.iloc[:, 0] != two.iloc[:, 1]).any()
            ]
            for part, pairs in parts_of(shared).items() if changed else ():
                names = [system + run for system in changed for run in ("", ".2")]
                scores = {name: pairs[_SCORE + name].to_numpy() for name in names}
                bootstrap = resample(pairs, scores, SETTINGS, metric)
                where = {"set": name, "split": split, "part": part, "metric": metric}
                sizes = {"pairs": len(pairs), "unmatched": len(rows) - len(shared)}
                for system in changed:
                    figures = _change(bootstrap, system, len(changed))
                    yield where | {"system": system} | sizes | figures


def _change(bootstrap: Bootstrap, system: str, comparisons: int) -> dict[str, Any]:
    first, second = (bootstrap.interval(name).value for name in (system, f"{system}.2"))
    d = bootstrap.difference(f"{system}.2", system, comparisons=comparisons)
    low, high, p = (d.low, d.high, d.p) if bootstrap.units >= FEWEST_PAIRS else [None] * 3
    figures = {"first": first, "second": second, "difference": d.value}
    return figures | {"low": low, "high": high, "p": p, "comparisons": comparisons}
