"""Gather every result, and write the report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from azmat.artifacts import read_table
from azmat.datasets.semeval import RANKING, read_ranking
from azmat.experiment.report.evidence import Benchmark, Explain, Results, Study, source_in_use
from azmat.experiment.report.folder import write_report
from azmat.experiment.scores import measure_effects, seed_figures
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import joined_rows, prediction_table, read_pairs
from azmat.experiment.stages.phrases import study_sets
from azmat.experiment.stages.systems import resources_of
from azmat.files import Identity, identify, read_json
from azmat.stats.correlation import Method
from azmat.systems.baselines import token_cosine
from azmat.systems.model_file import ModelFile
from azmat.systems.system import Explainer, Scorer
from azmat.tasks.explain.explaining import Reasons, account_for
from azmat.text import TextPair
from azmat.trees.table import iter_sentences, parse_sources
from azmat.vectors.store import coverage, open_store


def run_write_report(job: layout.Job) -> None:
    write_report(gather(job), layout.REPORT)


def gather(job: layout.Job) -> Results:
    data, vectors = job.params["data"], sorted(set(job.params["vectors"].values()))
    official = data["source"] == "semeval" and not data["own_test"]
    tests = [layout.OWN + name for name in data["own_test"]] or ["semeval"]
    sets = [read_pairs(name) for name in (layout.TRAINING, *tests)]
    systems = [_study(name) for name in ("cross_validation", *job.declared["systems"])]
    regressor, sizes = _study("regressor"), list(map(len, sets))
    pairs = joined_rows(sets, sizes)
    predictions = [_joined(systems, "predictions"), *(_predicted(job, name) for name in tests)]
    trees = [layout.set_folder(name) / "trees" for name in (layout.TRAINING, *tests)]
    others = [name for name in job.declared["datasets"] if name != "semeval"]
    benchmarks, trained = {name: _benchmark(job, name) for name in others}, _trained(job, tests[0])
    tested = [*tests, *(name for name in others if "missing" not in benchmarks[name].about)]
    return Results(
        params=job.params,
        libraries=job.libraries,
        resources=_resources(job, vectors, benchmarks),
        pairs=pairs,
        ranking=read_ranking(layout.SEMEVAL / RANKING) if official else None,
        predictions=pd.concat([joined_rows(predictions, sizes), *_baseline(pairs)]),
        solver=_joined([*systems, regressor], "solver"),
        contrasts=_joined(systems, "contrasts"),
        loss=read_table(layout.AUTOENCODER / "loss.parquet"),
        phrases=_phrases(job, "own" if data["own_test"] else "semeval", tests),
        benchmarks=benchmarks,
        trained=trained,
        explain=_explainer(job, trained, tested),
        saturation=_study("saturation"),
        grouping=_study("grouping"),
        regressor=regressor,
        coverage=_coverage(vectors, trees),
        word_vectors=lambda words: open_store(job.vectors()).lookup(words)[0],
        parse_sources=parse_sources(trees),
        fallbacks=_fallbacks(),
    )


def _study(name: str) -> Study:
    # Listing a missing folder fails, so it is never taken for an experiment that is switched off.
    files = sorted((layout.RESULTS / name).iterdir())
    return {path.stem: read_table(path) for path in files if path.suffix == ".parquet"}


def _phrases(job: layout.Job, name: str, names: list[str], metric: Method = "pearson") -> Study:
    """The tests are made here, so that the predictions of any COMPOSER/ARM can join them."""
    sets = list(study_sets(names).values())
    pairs = joined_rows(sets, list(map(len, sets)))
    study = _study(f"phrases/{name}")
    table, seeds = study["predictions"], seed_figures(pairs, study["own_ratings"], metric)
    arms = table.pivot(index="pair", columns="system", values="prediction")
    arms = arms[table["system"].unique()].reindex(pairs["pair"])
    effects = measure_effects(pairs, arms, job.params, metric)
    return {"pairs": pairs, "predictions": arms, "seeds": seeds} | effects


def _benchmark(job: layout.Job, name: str) -> Benchmark:
    about, pairs = read_json(layout.set_folder(name) / "about.json"), read_pairs(name)
    about["trains"] = "train" in set(pairs["split"])
    pairs = pairs[pairs["split"] == "test"]
    if not len(pairs):
        return Benchmark({"missing": "It has no test pairs."} | about, pairs, pairs, {})
    predictions = pd.concat([_predicted(job, name), *_baseline(pairs)])
    return Benchmark(about, pairs, predictions, _phrases(job, name, [name], about["metric"]))


def _trained(job: layout.Job, test_set: str) -> dict[str, dict[str, Any]]:
    """Each system's declaration and record, under the name of each of its models."""
    trained = {"token-cosine": {"about": "word overlap, the task’s baseline", "data": {}}}
    for system, declared in job.declared["systems"].items():
        models = read_table(layout.PREDICTIONS / f"{system}-{test_set}.parquet")["system"].unique()
        record = read_json(layout.RESULTS / system / "model.json")
        trained |= dict.fromkeys(models, declared | record)
    return trained


def _explainer(job: layout.Job, trained: dict[str, dict[str, Any]], sets: list[str]) -> Explain:
    @cache
    def scorer(model: str) -> Scorer | None:
        if "module" not in (declared := trained[model]):
            return None
        path = Path(declared["model"])
        file = ModelFile.read(path if path.suffix else path / f"{model}.azmat")
        resources = resources_of(replace(job, declared=declared), *sets)
        return import_module(declared["module"]).SYSTEM.open(file, resources)

    def explain(model: str, pairs: Sequence[TextPair]) -> list[Reasons | None]:
        if not isinstance(opened := scorer(model), Explainer):
            return [None] * len(pairs)
        found = account_for(opened, pairs)
        return [Reasons.of(model, account, notes) if account else None for account, notes in found]

    return explain


def _predicted(job: layout.Job, name: str) -> pd.DataFrame:
    paths = (layout.PREDICTIONS / f"{system}-{name}.parquet" for system in job.declared["systems"])
    return pd.concat(map(read_table, paths))


def _baseline(pairs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    # It learns nothing, so every training domain is unknown to it.
    for split, rows in pairs.groupby("split"):
        scheme = "test" if split == "test" else "unknown"
        scores = list(map(token_cosine, rows["a"], rows["b"]))
        yield prediction_table(rows["pair"], "token-cosine", scheme, scores)


def _joined(studies: list[Study], table: str) -> pd.DataFrame:
    return pd.concat([study[table] for study in studies if table in study], ignore_index=True)


def _resources(job: layout.Job, vectors: list[str], benchmarks: dict) -> dict[str, Identity]:
    folders = {"data": layout.SEMEVAL} if source_in_use(job.params) else {}
    folders |= {"parser": layout.PARSER, **{f"vectors {v}": layout.VECTORS / v for v in vectors}}
    roles = {role for system in job.declared["systems"].values() for role in system["resources"]}
    folders |= {"WordNet": layout.WORDNET} | job.folders(sorted(roles & {"encoder", "entailer"}))
    used = {name: one.about for name, one in benchmarks.items() if "identity" in one.about}
    data = {f"data {name}": Identity(**about["identity"]) for name, about in used.items()}
    return {role: identify(folder) for role, folder in folders.items()} | data


def _fallbacks() -> dict[str, int]:
    sets = {folder.parent.name: folder for folder in sorted(layout.SETS.glob("*/trees"))}
    trees = {layout.TRAINING: layout.TREES} | sets
    counts = {name: parse_sources([folder])["fallback"] for name, folder in trees.items()}
    return {name: count for name, count in counts.items() if count}


def _coverage(vectors: list[str], trees: list[Path]) -> dict[str, dict[str, Any]]:
    sentences = {one.text: one.words for folder in trees for one in iter_sentences(folder)}
    words = Counter(word for text in sorted(sentences) for word in sentences[text])
    stores = {name: open_store(layout.VECTORS / name) for name in vectors}
    return {n: {"dimensions": v.dimensions} | coverage(v, words, 12) for n, v in stores.items()}
