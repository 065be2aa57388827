"""What each job of dvc.yaml runs, which parameters it reads, and what it needs of a machine."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from azmat.catalog import DATASETS, SYSTEMS
from azmat.experiment.stages.layout import OWN, STRUCTURE, TRAINING
from azmat.workspace.references import FILE_KEYS, names_at


@dataclass(frozen=True)
class Recipe:
    command: tuple[str, ...]  # a module of azmat.experiment.stages, then its items
    params: tuple[str, ...] = ()  # sections, or dotted keys such as "svr.C"
    files: dict[str, str] = field(default_factory=dict)  # the user's files that it opens
    module: str = ""  # its system's or data set's
    declared: dict[str, Any] = field(default_factory=dict)
    parses: bool = False
    threads: int = 1
    mem_mb: int = 3000
    minutes: int = 120
    network: bool = False


_DOWNLOAD: dict[str, Any] = {"minutes": 240, "network": True}
# These jobs are large, and the encoder can use two cores, so two cores run one of them at a time.
_ENCODING: dict[str, Any] = {"threads": 2}
_REGRESSOR: dict[str, Any] = SYSTEMS["replica"]["fit_machine"]
_REPORTED = (
    *("preset", "seed", "composers", "parser.backend", "parser.model", "parser.own_parses"),
    *("data.source", "data.train_domains", "data.own_train", "data.own_test", "data.corpus"),
    "data.structure",
    *("data.benchmarks", "vectors", "cross_validation", "phrases", "statistics", "experiments"),
    *(key for system in SYSTEMS.values() for key in system.get("fit", ())),
)


def recipes(params: dict[str, Any]) -> dict[str, Recipe]:
    """By the job's name: its command, joined by hyphens."""
    found = (*_fixed(params), *_for_data_sets(params), *_for_plugins(params), *_for_systems(params))
    return {"-".join(recipe.command): recipe for recipe in found}


def _fixed(params: dict[str, Any]) -> Iterator[Recipe]:
    def opening(command: tuple[str, ...], *keys: str, **more: Any) -> Recipe:
        return Recipe(command, keys, _files_named(params, *keys), **more)

    yield opening(("download_parser",), "parser.backend", "parser.model", parses=True, **_DOWNLOAD)
    yield opening(("download_vectors",), "vectors", **_DOWNLOAD)
    yield opening(("download_wordnet",), **_DOWNLOAD)
    yield opening(("download_encoder",), "contextual.encoder", **_DOWNLOAD)
    roles = {name: system["resources"] for name, system in SYSTEMS.items()}
    yield Recipe(("name_resources",), ("vectors",), declared=roles, mem_mb=500)
    keys: tuple[str, ...] = "data.train_domains", "data.own_train"
    yield Recipe(("read_pairs",), (*keys, "data.skip_bad_rows"), _files_named(params, *keys))
    for shard in params["parser"]["shards"]:
        keys = "parser.shards", "parser.own_parses", "data.corpus"
        yield opening(("parse", str(shard)), *keys, parses=True, minutes=480)
    yield Recipe(("train_matrices",), ("matrices", "seed", "vectors.A"))
    yield Recipe(("train_autoencoder",), ("autoencoder", "seed", "vectors.U"), minutes=480)
    yield Recipe(("cross_validate",), ("blocks", "seed", "svr", "cross_validation"), **_REGRESSOR)
    yield Recipe(("study_saturation",), ("experiments.saturation", "matrices", "seed", "vectors.A"))
    studied = "phrases", "statistics", "seed"
    yield Recipe(("study_grouping",), ("experiments.grouping", *studied, "vectors.G"))
    regressor = (
        *("experiments.regulariser", "experiments.widths", "experiments.C_grid"),
        *("blocks", "seed", "svr.epsilon", "svr.tolerance", "svr.max_iterations"),
    )
    yield Recipe(("study_regressor",), regressor, **_REGRESSOR)
    for name, sets in {**{it: [it] for it in DATASETS}, "own": _own_sets(params)}.items():
        yield Recipe(
            ("study_phrases", name), ("phrases", "seed", "composers"), declared={"sets": sets}
        )
    declared = {"systems": list(SYSTEMS), "datasets": list(DATASETS)}
    yield Recipe(("write_report",), _REPORTED, declared=declared)


def _for_data_sets(params: dict[str, Any]) -> Iterator[Recipe]:
    data = params["data"]
    modules = DATASETS | {"semeval": f"azmat.datasets.{data['source']}"}
    modules[STRUCTURE] = "azmat.datasets.structure"
    # Without SemEval, a fit starts from what the shipped models learned from these pairs.
    on_semeval = data["source"] == "semeval" and bool(data["train_domains"])
    used = {"semeval": True, STRUCTURE: on_semeval and data["structure"]}
    for name, module in modules.items():
        declared = {"used": used.get(name, bool({"all", name} & set(data["benchmarks"])))}
        yield Recipe(("download", name), module=module, declared=declared, **_DOWNLOAD)
    for name in (*modules, *_own_sets(params)):
        files = _files_named(params, "parser.own_parses")
        keys: tuple[str, ...] = ("parser.own_parses",)
        if (file := name.removeprefix(OWN)) != name:
            files[file], keys = params["files"][file], (*keys, "data.skip_bad_rows")
        module = modules.get(name, "")
        yield Recipe(("parse_set", name), keys, files, module, parses=True, minutes=480)
    for name in (TRAINING, *DATASETS, *_own_sets(params)):
        yield Recipe(("pool", name), ("seed", "vectors", "matrices"), **_ENCODING)


def _for_plugins(params: dict[str, Any]) -> Iterator[Recipe]:
    keys = "seed", "vectors.default"
    for name, path in params["composers"].items():
        files = {**_files_read(params, Path(path)), name: path}
        for data in (TRAINING, *DATASETS):
            yield Recipe(("fit_plugin", name, data), (*keys, "phrases"), files, minutes=480)
        for data in (TRAINING, *DATASETS, *_own_sets(params)):
            yield Recipe(("pool_plugin", name, data), keys, files)


def _files_read(params: dict[str, Any], plugin: Path) -> dict[str, str]:
    """A plug-in may read any file that has no other use, or whose name is in its source."""
    used, source = _files_named(params, *FILE_KEYS), plugin.read_bytes()
    return {
        f"files.{name}": path
        for name, path in params["files"].items()
        if name not in used or Path(path).name.encode() in source
    }


def _for_systems(params: dict[str, Any]) -> Iterator[Recipe]:
    for name, system in SYSTEMS.items():
        roles = system["resources"]
        vectors = [it if "." in it else "vectors.default" for it in roles if "vectors" in it]
        own: dict[str, Any] = {
            "module": system["module"],
            "declared": {key: system[key] for key in ("resources", "needs", "model")},
            "parses": "parser" in roles,
        }
        machine = _ENCODING if {"encoder", "parser"} <= set(roles) else {}
        yield Recipe(("features", name), (*vectors, *system.get("extract", ())), **own, **machine)
        fitting = *vectors, "seed", *system.get("fit", ())
        yield Recipe(("fit", name), fitting, **own, **system.get("fit_machine", {}))
        for test_set in (*DATASETS, *_own_sets(params)):
            yield Recipe(("predict", name, test_set), tuple(vectors), **own, **machine)


def _own_sets(params: dict[str, Any]) -> list[str]:
    return [OWN + name for name in params["data"]["own_test"]]


def _files_named(params: dict[str, Any], *keys: str) -> dict[str, str]:
    naming = [key for key in FILE_KEYS if {key, key.partition(".")[0]} & set(keys)]
    names = [name for key in naming for name in names_at(params, key)]
    return {name: params["files"][name] for name in names if name in params["files"]}
