"""Enter the results that dvc.lock records into DVC's run cache.

A plain `dvc pull` brings a lab-mate's artifacts without their run-cache entries. Once an edit had
replaced them in dvc.lock, undoing the edit would compute them again.
"""

import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from azmat.files import atomic
from azmat.workspace.integrity import LOCK, dvc_cache
from azmat.workspace.sharing import open_to_group


def remember_locked_results() -> None:
    if not LOCK.exists():
        return
    cache = dvc_cache()
    for name, result in (YAML(typ="safe").load(LOCK.read_bytes()) or {}).get("stages", {}).items():
        if name != "configure" and result.get("outs"):
            # It only saves time, so a cache that refuses it must not stop the run.
            with suppress(OSError):
                _enter(cache, result)


def _enter(cache: Path, result: dict[str, Any]) -> None:
    # An internal of DVC, whose version is pinned.
    from dvc.stage.cache import _get_cache_hash

    key = _get_cache_hash(dict(result), key=True)
    entries = cache / "runs" / key[:2] / key
    # DVC tries only the newest entry, so a second could hide one whose files are at hand.
    if entries.exists():
        return
    with atomic(entries) as partial:
        for folder in (entries.parent.parent, entries.parent, partial):
            folder.mkdir(exist_ok=True)
            if cache.stat().st_mode & stat.S_IWGRP:
                open_to_group(folder)
        YAML(typ="safe").dump(result, partial / _get_cache_hash(result))
