"""Find damage in the cache. DVC trusts any read-only file there, whatever it holds."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from azmat.errors import AzmatError
from azmat.files import remembered_digest

LOCK = Path("dvc.lock")
DIGESTS = Path(".dvc/tmp/azmat-digests")
# Read by pattern, not as YAML, since another job may be rewriting the file.
_ENTRY = re.compile(r"- path: (\S+)\s+hash: md5\s+md5: ([0-9a-f]{32}(?:\.dir)?)\s")


def dvc_cache() -> Path:
    from dvc.config import Config

    return Path(Config(".dvc")["cache"].get("dir") or ".dvc/cache")


def damaged_objects() -> Iterator[tuple[Path, Path]]:
    """Each artifact in dvc.lock whose cached copy is not what its name says, and that copy."""
    if not LOCK.exists():
        return
    objects = dvc_cache() / "files" / "md5"
    entries = _ENTRY.findall(LOCK.read_text(errors="replace"))
    waiting = [(Path(path), md5) for path, md5 in dict.fromkeys(entries)]
    while waiting:
        artifact, md5 = waiting.pop()
        cached = objects / md5[:2] / md5[2:]
        if not cached.exists():
            continue
        if remembered_digest(DIGESTS, cached, "md5") != md5.removesuffix(".dir"):
            yield artifact, cached
        elif md5.endswith(".dir"):
            members = json.loads(cached.read_bytes())
            waiting += [(artifact / member["relpath"], member["md5"]) for member in members]


def check_cache() -> None:
    if damaged := sorted({str(artifact) for artifact, _ in damaged_objects()}):
        raise AzmatError(f"the cached copy of {', '.join(damaged)} is damaged. Run `azmat repair`.")
