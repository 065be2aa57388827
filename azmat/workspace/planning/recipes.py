"""What each job of dvc.yaml runs, which parameters it reads, and what it needs of a machine."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from azmat.catalog import DATASETS, SYSTEMS
from azmat.experiment.stages.layout import FEATURES, OWN, SETS, STRUCTURE, TRAINING
from azmat.workspace.params import lookup
from azmat.workspace.planning.plan import (
    Plan,
    Sources,
    describe_file,
    libraries_in,
    plan_path,
    plugin_libraries,
)
from azmat.workspace.references import FILE_KEYS, names_at


@dataclass(frozen=True)
class Recipe:
    command: tuple[str, ...]  # a module of azmat.experiment.stages, then its items
    params: tuple[str, ...] = ()  # sections, or dotted keys such as "svr.C"
    files: dict[str, str] = field(default_factory=dict)  # the user's files that it opens
    module: str = ""  # its system's or data set's
    declared: dict[str, Any] = field(default_factory=dict)
    imports: tuple[str, ...] = ()  # any other modules that it imports by name
    libraries: dict[str, str] = field(default_factory=dict)  # those of its plug-in
    roles: Iterable[str] = ()  # of the resources that it runs, and any other store
    threads: int = 1
    half_machine: bool = False  # It gains less from a second core than another job would.
    mem_mb: int = 3000
    minutes: int = 120
    network: bool = False


STORES = "parser", "encoder", "entailer", "grams"
_DOWNLOAD: dict[str, Any] = {"minutes": 240, "network": True}
_PARSING: dict[str, Any] = {"roles": ["parser"], "minutes": 480}
_NEURAL: dict[str, Any] = {"threads": 4, "half_machine": True}
_REGRESSOR: dict[str, Any] = {"roles": ["grams"], "threads": 8, "mem_mb": 6000, "minutes": 60}
_REPORTED = (
    *("preset", "seed", "composers", "parser.backend", "parser.model", "parser.own_parses"),
    *("data.source", "data.train_domains", "data.own_train", "data.own_test", "data.corpus"),
    "data.structure",
    *("data.benchmarks", "vectors", "cross_validation", "phrases", "statistics", "experiments"),
    *(key for system in SYSTEMS.values() for key in system.get("fit", ())),
)


def recipes(params: dict[str, Any]) -> dict[str, Recipe]:
    """By the job's name: its command, joined by hyphens."""
    kinds = _for_resources, _for_sentences, _for_plugins, _for_systems, _for_studies
    return {"-".join(recipe.command): recipe for kind in kinds for recipe in kind(params)}


def make_plans(params: dict[str, Any]) -> dict[Path, Plan]:
    plans, describe = {}, cache(Sources().describe)
    # The code behind each store. Like systems and data sets, it is imported by name.
    stored = {role: [f"azmat.experiment.stored.{role}"] for role in STORES}
    stored["parser"].append(_parser_module(params))
    editions = {role: sha256(repr(describe(*stored[role])).encode()).hexdigest() for role in STORES}
    for name, recipe in recipes(params).items():
        roles = [role for role in STORES if role in recipe.roles]
        roots = [f"azmat.experiment.stages.{recipe.command[0]}", recipe.module, *recipe.imports]
        code = describe(*roots, *(root for role in roles for root in stored[role]))
        plans[plan_path(name)] = {
            "params": _subset(params, recipe.params),
            "files": {name: describe_file(path) for name, path in recipe.files.items()},
            "code": code | {"libraries": code["libraries"] | recipe.libraries},
            "editions": {role: editions[role][:12] for role in roles},
            "declared": recipe.declared,
            "threads": recipe.threads,
        }
    # The report's signature names the libraries of every stage.
    plans[plan_path("write_report")]["signature"] = libraries_in(plans)
    return plans


def _subset(params: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    subset: dict[str, Any] = {}
    for key in keys:
        section, _, name = key.rpartition(".")
        (subset.setdefault(section, {}) if section else subset)[name] = lookup(params, key)
    return subset


def _parser_module(params: dict[str, Any]) -> str:
    return f"azmat.trees.parsers.{params['parser']['backend']}"


def _for_resources(params: dict[str, Any]) -> Iterator[Recipe]:
    for role, keys in {
        "parser": ("parser.backend", "parser.model"),
        "vectors": ("vectors",),
        "wordnet": (),
        "encoder": ("contextual.encoder",),
        "entailer": ("entailment.entailer",),
    }.items():
        files, module = _files_named(params, *keys), _parser_module(params) * (role == "parser")
        yield Recipe(("install", role), keys, files, module, **_DOWNLOAD)
    roles = {name: system["resources"] for name, system in SYSTEMS.items()}
    yield Recipe(("install", "in-use"), ("vectors",), declared=roles, mem_mb=500)


def _for_sentences(params: dict[str, Any]) -> Iterator[Recipe]:
    data = params["data"]
    modules = DATASETS | {"semeval": f"azmat.datasets.{data['source']}"}
    modules[STRUCTURE] = "azmat.datasets.structure"
    # Without SemEval, a fit starts from what the shipped models learned from these pairs.
    on_semeval = data["source"] == "semeval" and bool(data["train_domains"])
    used = {"semeval": True, STRUCTURE: on_semeval and data["structure"]}
    keys: tuple[str, ...] = ("parser.own_parses",)
    parses = _files_named(params, *keys)
    for name, module in modules.items():
        declared = {"used": used.get(name, bool({"all", name} & set(data["benchmarks"])))}
        yield Recipe(("download", name), module=module, declared=declared, **_DOWNLOAD)
        yield Recipe(("parse", name), keys, parses, module, **_PARSING)
    for name in data["own_test"]:
        files = parses | {name: params["files"][name]}
        yield Recipe(("parse", OWN + name), (*keys, "data.skip_bad_rows"), files, **_PARSING)
    for shard in map(str, params["parser"]["shards"]):
        keys = "parser.shards", "parser.own_parses", "data.corpus"
        yield Recipe(("parse", shard), keys, _files_named(params, *keys), **_PARSING)
        yield Recipe(("encode", shard), ("parser.shards",), roles=["encoder"], **_NEURAL)
    for name in _test_sets(params):
        yield Recipe(("encode", name), roles=["encoder"], **_NEURAL)
    keys = "data.train_domains", "data.own_train", "data.skip_bad_rows"
    yield Recipe(("read_pairs",), keys, _files_named(params, *keys))


def _for_plugins(params: dict[str, Any]) -> Iterator[Recipe]:
    keys, used = ("seed", "vectors.default"), _files_named(params, *FILE_KEYS)
    for name, path in params["composers"].items():
        # A plug-in may read any file that has no other use, or whose name is in its source.
        source = Path(path).read_bytes()
        files = {
            f"files.{key}": file
            for key, file in params["files"].items()
            if key not in used or Path(file).name.encode() in source
        } | {name: path}
        own: dict[str, Any] = {"files": files, "libraries": plugin_libraries(Path(path))}
        for data in (TRAINING, *DATASETS):
            yield Recipe(("fit_plugin", name, data), (*keys, "phrases"), minutes=480, **own)
        for data in (TRAINING, *_test_sets(params)):
            yield Recipe(("pool", data, name), keys, **own)


def _for_systems(params: dict[str, Any]) -> Iterator[Recipe]:
    yield Recipe(("train", "matrices"), ("matrices", "seed", "vectors.A"))
    yield Recipe(("train", "autoencoder"), ("autoencoder", "seed", "vectors.U"), minutes=480)
    yield Recipe(("cross_validate",), ("blocks", "seed", "svr", "cross_validation"), **_REGRESSOR)
    for name, system in SYSTEMS.items():
        roles = system["resources"]
        vectors = [
            role if "." in role else "vectors.default" for role in roles if "vectors" in role
        ]
        declared = {key: system[key] for key in ("resources", "needs", "model")}
        declared["learns_from"] = _training_sets(name)
        own: dict[str, Any] = {"module": system["module"], "declared": declared, "roles": roles}
        extracting = *vectors, *system.get("extract", ())
        machine = _NEURAL if "entailer" in roles else {}
        yield Recipe(("features", name), extracting, **own, **machine)
        fitting = *vectors, "seed", *system.get("fit", ())
        yield Recipe(("fit", name), fitting, **own | (_REGRESSOR if name == "replica" else {}))
        for test_set in _test_sets(params):
            yield Recipe(("features", name, test_set), extracting, **own, **machine)
            yield Recipe(("predict", name, test_set), tuple(vectors), **own)


def _for_studies(params: dict[str, Any]) -> Iterator[Recipe]:
    for name in (TRAINING, *_test_sets(params)):
        yield Recipe(("pool", name), ("seed", "vectors", "matrices"), roles=["encoder"])
    own_sets = [OWN + name for name in params["data"]["own_test"]]
    for name, sets in ({name: [name] for name in DATASETS} | {"own": own_sets}).items():
        keys = "phrases", "seed", "composers"
        yield Recipe(("study_phrases", name), keys, declared={"sets": sets})
    yield Recipe(("study_conclusions",), ("seed", "statistics", "data.source"))
    yield Recipe(("study_saturation",), ("experiments.saturation", "matrices", "seed", "vectors.A"))
    grouping = "experiments.grouping", "phrases", "statistics", "seed", "vectors.G"
    yield Recipe(("study_grouping",), grouping)
    regressor = (
        *("experiments.regulariser", "experiments.widths", "experiments.C_grid"),
        *("blocks", "seed", "svr.epsilon", "svr.tolerance", "svr.max_iterations"),
    )
    yield Recipe(("study_regressor",), regressor, **_REGRESSOR)
    # The report opens the best system, to explain its worst errors.
    yield Recipe(
        ("write_report",),
        _REPORTED,
        declared={"systems": SYSTEMS, "datasets": list(DATASETS)},
        imports=tuple(system["module"] for system in SYSTEMS.values()),
        roles=[role for system in SYSTEMS.values() for role in system["resources"]],
    )


def _training_sets(system: str) -> list[str]:
    """One that needs another system's features learns from the same pairs as that."""
    needs = Path(SYSTEMS[system]["needs"])
    if needs.parent == FEATURES:
        return _training_sets(needs.name)
    return [TRAINING, needs.name] if needs.parent == SETS else [TRAINING]


def _test_sets(params: dict[str, Any]) -> list[str]:
    return [*DATASETS, *(OWN + name for name in params["data"]["own_test"])]


def _files_named(params: dict[str, Any], *keys: str) -> dict[str, str]:
    naming = [key for key in FILE_KEYS if {key, key.partition(".")[0]} & set(keys)]
    names = [name for key in naming for name in names_at(params, key)]
    return {name: params["files"][name] for name in names if name in params["files"]}
