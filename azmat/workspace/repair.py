"""Mend a workspace so that the next run restores or recomputes whatever was damaged."""

import filecmp
import json
from collections.abc import Iterator
from pathlib import Path

from azmat.experiment.stages import layout
from azmat.files import PARTIAL, remove
from azmat.workspace import watch
from azmat.workspace.create import adapt_to_git, require_workspace
from azmat.workspace.exclusive import claim_workspace
from azmat.workspace.integrity import LOCK, damaged_objects
from azmat.workspace.params import add_keys_for_dvc

_RWLOCK = Path(".dvc/tmp/rwlock")


def repair() -> Iterator[str]:
    """Do what is needed, and say each thing done."""
    require_workspace()
    with claim_workspace():
        adapt_to_git()
        if watch.drop_broken_links():
            yield "Noted that a library changed; the stages that use it will rerun."
        for artifact, cached in list(damaged_objects()):
            if artifact.is_file() and filecmp.cmp(artifact, cached, shallow=False):
                remove(artifact)
            remove(cached)
            yield f"Removed the damaged copy of {artifact}."
        for partial in list(layout.DATA.rglob(f"*{PARTIAL}")):
            remove(partial)
            yield f"Removed the unfinished {partial}."
        if _RWLOCK.exists() and not _is_json(_RWLOCK):
            remove(_RWLOCK)
            yield f"Removed the half-written {_RWLOCK}."
        if LOCK.exists() and not _lock_is_readable():
            aside = LOCK.replace("dvc.lock.damaged")
            yield f"Moved {LOCK} to {aside}; the next run rebuilds it from the cache."
        yield from add_keys_for_dvc()


def _is_json(path: Path) -> bool:
    try:
        json.loads(path.read_bytes())
    except ValueError:
        return False
    return True


def _lock_is_readable() -> bool:
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA
    from ruamel.yaml import YAML, YAMLError
    from voluptuous import Invalid

    try:
        COMPILED_LOCKFILE_SCHEMA(YAML(typ="safe").load(LOCK.read_bytes()))
    except (YAMLError, Invalid):
        return False
    return True
