"""The DVC cache: where it is, and damage in it. DVC trusts any read-only file there."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from azmat.errors import AzmatError
from azmat.files import remembered_digest

LOCK = Path("dvc.lock")
OWN_CACHE = Path(".dvc/cache")
DIGESTS = Path(".dvc/tmp/azmat-digests")
# Read by pattern, not as YAML, since another job may be rewriting the file.
_ENTRY = re.compile(r"- path: (\S+)\s+hash: md5\s+md5: ([0-9a-f]{32}(?:\.dir)?)\s")


def dvc_cache() -> Path:
    return Path(_cache_settings().get("dir") or OWN_CACHE)


def shared_cache() -> Path | None:
    # A queued experiment runs elsewhere, and names its workspace's own cache.
    folder = dvc_cache()
    return folder if _cache_settings().get("shared") and not folder.match(str(OWN_CACHE)) else None


def _cache_settings() -> dict[str, str]:
    from dvc.config import Config

    return Config(".dvc")["cache"]


def cached_objects(artifacts: list[tuple[Path, str]]) -> Iterator[tuple[Path, Path]]:
    """For artifacts with their MD5s, each file's path and its copy in the cache, if it has one."""
    objects = dvc_cache() / "files" / "md5"
    while artifacts:
        artifact, md5 = artifacts.pop()
        if (cached := objects / md5[:2] / md5[2:]).exists():
            yield artifact, cached
            if md5.endswith(".dir") and _is_whole(cached):
                members = json.loads(cached.read_bytes())
                artifacts += [(artifact / member["relpath"], member["md5"]) for member in members]


def damaged_objects() -> list[tuple[Path, Path]]:
    """Each artifact in dvc.lock whose cached copy is not what its name says, and that copy."""
    entries = _ENTRY.findall(LOCK.read_text(errors="replace")) if LOCK.exists() else []
    found = cached_objects([(Path(path), md5) for path, md5 in dict.fromkeys(entries)])
    return [(artifact, cached) for artifact, cached in found if not _is_whole(cached)]


def _is_whole(cached: Path) -> bool:
    return remembered_digest(DIGESTS, cached, "md5") == cached.parent.name + cached.stem


def check_cache() -> None:
    if damaged := sorted({str(artifact) for artifact, _ in damaged_objects()}):
        raise AzmatError(f"the cached copy of {', '.join(damaged)} is damaged. Run `azmat repair`.")
