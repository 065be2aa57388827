"""Download a resource into the workspace, or prepare the user's own."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path

from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.files import atomic, identify, write_json
from azmat.resources.cache import install, install_own
from azmat.systems.resources import DEFAULTS, fetch, preparation
from azmat.trees.parsers import locate_parser

_SECTIONS = {"parser": "parser", "encoder": "contextual", "entailer": "entailment"}


def run_install(job: layout.Job) -> None:
    [role], params = job.items, job.params
    if role == "in-use":
        systems = {name: job.folders(roles) for name, roles in job.declared.items()}
        return _record(layout.RAW / "in-use", systems)
    if role == "vectors":
        return _vectors(job)
    section = params[_SECTIONS[role]] if role in _SECTIONS else DEFAULTS
    name = section["model" if role == "parser" else role]
    if role == "parser" and name == "default":
        name = section["backend"]
    elif role == "parser" and (found := locate_parser(job.files[name])[0]) != section["backend"]:
        cause = f"holds a {found} model, but parser.backend is {section['backend']}"
        raise AzmatError(f"{job.files[name]}: {cause}")
    _install(job, role, name, layout.RAW / role)


def _install(job: layout.Job, role: str, name: str, target: Path) -> None:
    if name in job.files:
        return install_own(role, *preparation(role, job.files[name])[:2], target)
    install(partial(fetch, role, name), target)


def _vectors(job: layout.Job) -> None:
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
