"""What each job of dvc.yaml runs, which parameters it reads, and what it needs of a machine."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from azmat.catalog import DATASETS, SYSTEMS
from azmat.experiment.stages.layout import FEATURES, OWN, SETS, STRUCTURE, TRAINING
from azmat.files import package_data
from azmat.workspace import plan
from azmat.workspace.params import FILE_KEYS, lookup, names_at

STAGES = package_data(__file__, "stages.toml")
STORES = "parser", "encoder", "entailer", "grams"
# The stages that open the files which their parameters name. Later ones read artifacts.
_OPEN_FILES = "install", "datasets", "sentences"
_REGRESSOR = "roles", "threads", "mem_mb", "minutes"  # The replica's fit needs what its folds do.


@dataclass(frozen=True)
class Recipe:
    """stages.toml explains the fields that have no remark."""

    command: tuple[str, ...]  # the stage, then its items
    home: str = ""
    params: Sequence[str] = ()
    files: dict[str, str] = field(default_factory=dict)  # the user's files that it opens
    module: str = ""  # its system's or data set's
    declared: dict[str, Any] = field(default_factory=dict)
    imports: Sequence[str] = ()  # any other modules that it imports by name
    libraries: dict[str, str] = field(default_factory=dict)  # those of its plug-in
    roles: Sequence[str] = ()
    threads: int = 1
    half_machine: bool = False
    mem_mb: int = 3000
    minutes: int = 120
    network: bool = False


def recipes(params: dict[str, Any]) -> dict[str, Recipe]:
    """By the job's name: its command, joined by hyphens."""
    found = {}
    for kind in (_for_sentences, _for_plugins, _for_systems, _for_studies):
        for recipe in kind(params):
            opens = recipe.home in _OPEN_FILES and recipe.command != ("install", "in-use")
            files = _files_named(params, *recipe.params) if opens else {}
            found["-".join(recipe.command)] = replace(recipe, files=files | recipe.files)
    return found


def make_plans(params: dict[str, Any]) -> dict[Path, plan.Plan]:
    plans, describe = {}, cache(plan.Sources().describe)
    # The code behind each store. Like systems and data sets, it is imported by name.
    stored = {role: [f"azmat.experiment.stored.{role}"] for role in STORES}
    stored["parser"].append(f"azmat.trees.parsers.{params['parser']['backend']}")
    editions = {role: sha256(repr(describe(*stored[role])).encode()).hexdigest() for role in STORES}
    for name, recipe in recipes(params).items():
        roles = [role for role in STORES if role in recipe.roles]
        roots = [f"azmat.experiment.stages.{recipe.home}", recipe.module, *recipe.imports]
        code = describe(*roots, *(root for role in roles for root in stored[role]))
        plans[plan.plan_path(name)] = {
            "params": _subset(params, recipe.params),
            "files": {name: plan.describe_file(path) for name, path in recipe.files.items()},
            "code": code | {"libraries": code["libraries"] | recipe.libraries},
            "editions": {role: editions[role][:12] for role in roles},
            "declared": recipe.declared,
            "threads": recipe.threads,
        }
    # The report's signature names the libraries of every stage.
    plans[plan.plan_path("write_report")]["signature"] = plan.libraries_in(plans)
    return plans


def _job(*command: str, reads: Iterable[str] = (), **own: Any) -> Recipe:
    """With what stages.toml says of its stage. It ``reads`` some more parameters."""
    usual = STAGES[command[0]]
    return Recipe(command, **usual | {"params": (*usual.get("params", ()), *reads)} | own)


def _subset(params: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    subset: dict[str, Any] = {}
    for key in keys:
        section, _, name = key.rpartition(".")
        (subset.setdefault(section, {}) if section else subset)[name] = lookup(params, key)
    return subset


def _for_sentences(params: dict[str, Any]) -> Iterator[Recipe]:
    data, parser = params["data"], f"azmat.trees.parsers.{params['parser']['backend']}"
    yield _job("install", "parser", reads=["parser.backend", "parser.model"], module=parser)
    yield _job("install", "vectors", reads=["vectors"])
    yield _job("install", "wordnet")
    yield _job("install", "encoder", reads=["contextual.encoder"])
    yield _job("install", "entailer", reads=["entailment.entailer"])
    roles = {name: system["resources"] for name, system in SYSTEMS.items()}
    yield _job("install", "in-use", reads=["vectors"], declared=roles, mem_mb=500, network=False)
    modules = DATASETS | {"semeval": f"azmat.datasets.{data['source']}"}
    # Without SemEval, a fit starts from what the shipped models learned from these pairs.
    on_semeval = data["source"] == "semeval" and bool(data["train_domains"])
    used = {"semeval": True, STRUCTURE: on_semeval and data["structure"]}
    for name, module in (modules | {STRUCTURE: "azmat.datasets.structure"}).items():
        declared = {"used": used.get(name, bool({"all", name} & set(data["benchmarks"])))}
        yield _job("download", name, module=module, declared=declared)
        yield _job("parse", name, module=module)
    for name in data["own_test"]:
        files = {name: params["files"][name]}
        yield _job("parse", OWN + name, reads=["data.skip_bad_rows"], files=files)
    for shard in map(str, params["parser"]["shards"]):
        yield _job("parse", shard, reads=["parser.shards", "data.corpus"])
        yield _job("encode", shard, reads=["parser.shards"])
    yield from (_job("encode", name) for name in _test_sets(params))


def _for_plugins(params: dict[str, Any]) -> Iterator[Recipe]:
    used, listed = _files_named(params, *FILE_KEYS), params["files"]
    for name, path in params["composers"].items():
        # A plug-in may read any file that has no other use, or whose name is in its source.
        source = Path(path).read_bytes()
        read = (k for k in listed if k not in used or Path(listed[k]).name.encode() in source)
        files = {f"files.{key}": listed[key] for key in read} | {name: path}
        own: dict[str, Any] = {"files": files, "libraries": plan.plugin_libraries(Path(path))}
        yield from (_job("fit_plugin", name, data, **own) for data in (TRAINING, *DATASETS))
        for data in (TRAINING, *_test_sets(params)):
            yield Recipe(("pool", data, name), "plugins", ("seed", "vectors.default"), **own)


def _for_systems(params: dict[str, Any]) -> Iterator[Recipe]:
    yield _job("train", "matrices", reads=["matrices", "vectors.A"], minutes=120)
    yield _job("train", "autoencoder", reads=["autoencoder", "vectors.U"])
    tests = _test_sets(params)
    regressor = {key: STAGES["cross_validate"][key] for key in _REGRESSOR}
    for name, system in SYSTEMS.items():
        roles = system["resources"]
        vectors = [key if "." in key else "vectors.default" for key in roles if "vectors" in key]
        declared = {key: system[key] for key in ("resources", "needs", "model")}
        declared["learns_from"] = _training_sets(name)
        own: dict[str, Any] = {"module": system["module"], "declared": declared, "roles": roles}
        machine = {"threads": 4, "half_machine": True} if "entailer" in roles else {}
        for test in ((), *zip(tests)):
            reads = *vectors, *system.get("extract", ())
            yield _job("features", name, *test, reads=reads, **own | machine)
        fitting = own | (regressor if name == "replica" else {})
        yield _job("fit", name, reads=[*vectors, *system.get("fit", ())], **fitting)
        yield from (_job("predict", name, test, reads=vectors, **own) for test in tests)


def _for_studies(params: dict[str, Any]) -> Iterator[Recipe]:
    yield from map(_job, ("read_pairs", "cross_validate", "study_conclusions"))
    yield from map(_job, ("study_saturation", "study_grouping", "study_regressor"))
    yield from (_job("pool", name) for name in (TRAINING, *_test_sets(params)))
    own_sets = [OWN + name for name in params["data"]["own_test"]]
    for name, sets in ({name: [name] for name in DATASETS} | {"own": own_sets}).items():
        yield _job("study_phrases", name, declared={"sets": sets})
    # The report opens the best system, to explain its worst errors.
    yield _job(
        "write_report",
        reads=[key for system in SYSTEMS.values() for key in system.get("fit", ())],
        declared={"systems": SYSTEMS, "datasets": list(DATASETS)},
        imports=[system["module"] for system in SYSTEMS.values()],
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
