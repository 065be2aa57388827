"""Mend a workspace so that the next run restores or recomputes whatever was damaged."""

import filecmp
import json
from collections.abc import Iterator

from azmat.errors import AzmatError
from azmat.files import remove
from azmat.workspace import watch
from azmat.workspace.create import adapt_to_git, require_workspace
from azmat.workspace.integrity import LOCK, damaged_objects
from azmat.workspace.params import add_keys_for_dvc
from azmat.workspace.running import (
    RWLOCK,
    claim_workspace,
    held_hardlink_locks,
    other_dvcs,
    unfinished_files,
)


def repair() -> Iterator[str]:
    """Do what is needed, and say each thing done."""
    require_workspace()
    with claim_workspace():
        if running := other_dvcs():
            raise AzmatError(f"DVC is running here (process {running[0].pid}); wait, or stop it.")
        for lock in held_hardlink_locks():
            remove(lock)
            yield f"Removed {lock}, a lock that a killed run held."
        if RWLOCK.exists() and not _claims_nothing():
            remove(RWLOCK)
            yield f"Removed {RWLOCK}, a killed run's claims on artifacts."
        adapt_to_git()
        if watch.drop_broken_links():
            yield "Noted that a library changed; the stages that use it will rerun."
        for artifact, cached in damaged_objects():
            if artifact.is_file() and filecmp.cmp(artifact, cached, shallow=False):
                remove(artifact)
            remove(cached)
            yield f"Removed the damaged copy of {artifact}."
        for partial in unfinished_files():
            remove(partial)
            yield f"Removed the unfinished {partial}."
        if LOCK.exists() and not _lock_is_readable():
            aside = LOCK.replace("dvc.lock.damaged")
            yield f"Moved {LOCK} to {aside}; the next run rebuilds it from the cache."
        yield from add_keys_for_dvc()


def _claims_nothing() -> bool:
    try:
        return not any(json.loads(RWLOCK.read_bytes()).values())
    except (ValueError, AttributeError):
        return False


def _lock_is_readable() -> bool:
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA
    from ruamel.yaml import YAML, YAMLError
    from voluptuous import Invalid

    try:
        COMPILED_LOCKFILE_SCHEMA(YAML(typ="safe").load(LOCK.read_bytes()))
    except (YAMLError, Invalid, ValueError, RecursionError):
        return False
    return True
