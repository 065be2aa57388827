"""Download one resource into the workspace, or prepare the user's own."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path

from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.files import atomic, write_json
from azmat.identity import identify
from azmat.resources.cache import copy_files, install, install_own
from azmat.resources.hub_models import ENCODERS, ENTAILERS
from azmat.resources.vector_files import import_vectors
from azmat.systems.resources import DEFAULTS, fetch
from azmat.trees.parsers import locate_parser

_PREPARE = {"vectors": import_vectors, "encoder": ENCODERS.copy, "entailer": ENTAILERS.copy}


def run(job: Job) -> None:
    match job.items[0]:
        case "parser":
            _parser(job, **job.params["parser"])
        case "vectors":
            _vectors(job)
        case "wordnet":
            _install(job, "wordnet", DEFAULTS["wordnet"], layout.WORDNET)
        case "encoder":
            _install(job, "encoder", job.params["contextual"]["encoder"], layout.ENCODER)
        case "entailer":
            _install(job, "entailer", job.params["entailment"]["entailer"], layout.ENTAILER)
        case "in-use":
            systems = {name: job.folders(roles) for name, roles in job.declared.items()}
            _record(layout.RAW / "in-use", systems)


def _install(job: Job, role: str, name: str, target: Path) -> None:
    if name in job.files:
        install_own(role, job.files[name], _PREPARE[role], target)
    else:
        install(partial(fetch, role, name), target)


def _parser(job: Job, backend: str, model: str) -> None:
    if model == "default":
        return install(partial(fetch, "parser", backend), layout.PARSER)
    found, folder = locate_parser(job.files[model])
    if found != backend:
        raise AzmatError(f"{folder}: holds a {found} model, but parser.backend is {backend}")
    install_own("parser", folder, copy_files, layout.PARSER)


def _vectors(job: Job) -> None:
    names = set(job.params["vectors"].values())
    # The folder is replaced whole, so that a store no longer in use does not linger.
    with atomic(layout.VECTORS) as stores:
        # The user's files first: a bad line in one should not wait for a long download.
        for name in sorted(names, key=lambda name: (name not in job.files, name)):
            _install(job, "vectors", name, stores / name)
    subsystems = {name: {"vectors": job.vectors(name)} for name in job.params["vectors"]}
    _record(layout.RAW / "vectors-in-use", subsystems)


def _record(target: Path, users: Mapping[str, Mapping[str, Path]]) -> None:
    """A file for each user of resources, so that a new one reruns only the stages that use it."""
    with atomic(target) as folder:
        for user, folders in users.items():
            identities = {role: asdict(identify(path)) for role, path in folders.items()}
            write_json(folder / f"{user}.json", identities)
