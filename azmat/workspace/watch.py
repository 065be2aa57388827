"""Let DVC, which sees only files, notice changes outside the workspace.

The `configure` stage depends on the folder ``WATCH``. A link there to a library's metadata folder
adds nothing to DVC's checksum, so clones agree. An upgrade removes that folder, and DVC then stops
at the broken link, whose name says what to do.
"""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from azmat.files import PACKAGE, atomic, write_text

WATCH = Path("workflow/watch")
WATCHED_FILES = WATCH / "files"
FOUND = Path("workflow/found")
# In a workspace made by `azmat init`, the way from dvc.yaml to the installed source.
PACKAGE_LINK = Path("workflow/package")
OUTDATED = WATCH / "plans-are-outdated"


def watch_installation(libraries: Mapping[str, str]) -> None:
    if PACKAGE_LINK.is_symlink():
        _link(PACKAGE_LINK, PACKAGE)
    for name, version in libraries.items():
        link = WATCH / f"{name} {version} is no longer installed; run `azmat repair`"
        with suppress(metadata.PackageNotFoundError):
            site = Path(str(metadata.distribution(name).locate_file("")))
            for folder in site.glob(f"{name.replace('-', '_')}-{version}.*-info"):
                _link(link, folder.absolute())


def drop_broken_links() -> bool:
    """Clear the links that stop DVC, and have it plan again. Says whether there were any."""
    if PACKAGE_LINK.is_symlink():
        _link(PACKAGE_LINK, PACKAGE)
    broken = [link for link in WATCH.glob("*") if not link.exists()]
    if broken:
        mark_outdated()
    for link in broken:
        link.unlink(missing_ok=True)
    return bool(broken)


def mark_outdated() -> None:
    """Make `configure` stale, for a change that DVC cannot see."""
    write_text(OUTDATED, secrets.token_hex(8))


def _link(link: Path, target: Path) -> None:
    if not link.is_symlink() or link.readlink() != target:
        with atomic(link) as partial:
            partial.symlink_to(target)
