"""Point a workspace at a lab's shared cache or remote, and keep that cache useful to all."""

import os
import shutil
import stat
import struct
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from azmat.errors import AzmatError
from azmat.files import atomic
from azmat.workspace.integrity import LOCK, OWN_CACHE, cached_objects, dvc_cache, shared_cache
from azmat.workspace.privacy import hold_is_planned
from azmat.workspace.running import dvc

REMOTE = "lab"

# Linux's encoding of a POSIX ACL: a version, then a tag, rights and an id for each entry.
_DEFAULT_ACL = "system.posix_acl_default"
_ACL_VERSION, _ACL_ENTRY = struct.pack("<I", 2), struct.Struct("<HHi")
_OWNER, _GROUP, _MASK, _OTHERS = 0x01, 0x04, 0x10, 0x20


def share_cache(folder: Path, group: str | None) -> None:
    """Use ``folder`` as this workspace's cache, and put there what a push would upload."""
    if hold_is_planned():
        raise AzmatError(
            f"your own files are in use, and the lab could read all that is made from them in "
            f"{folder}. Use another workspace, or set data.share_own to true and run once."
        )
    folder = folder.absolute()
    _make_group_folder(folder, group)
    _copy_results(folder, private_too=False)
    dvc("config", "--local", "cache.dir", str(folder))
    dvc("config", "--local", "cache.shared", "group")
    # A hard link can be made only by the file's owner, and a symbolic one invites edits in place.
    dvc("config", "--local", "cache.type", "reflink,copy")


def leave_cache() -> None:
    """Go back to the workspace's own cache, with the current results."""
    if not shared_cache():
        raise AzmatError("this workspace has no shared cache")
    _copy_results(OWN_CACHE, private_too=True)
    dvc("config", "--local", "cache.dir", str(OWN_CACHE))


def share_remote(url: str, group: str | None, endpoint: str | None) -> None:
    """Make ``url`` the default remote, in the configuration that git carries to lab-mates."""
    if "://" not in url:
        url = str(Path(url).absolute())
        _make_group_folder(Path(url), group)
        # DVC makes a remote's subfolders writable by the group only under this setting.
        dvc("config", "cache.shared", "group")
    dvc("remote", "add", "--default", "--force", REMOTE, url)
    dvc("remote", "modify", REMOTE, "verify", "true")
    if endpoint:
        dvc("remote", "modify", REMOTE, "endpointurl", endpoint)


def needs_umask(folder: Path) -> bool:
    """Whether only each member's umask can keep new subfolders writable by the group."""
    rights = _default_acl(folder)
    return rights.get(_GROUP) != 0o7 or rights.get(_MASK, 0o7) != 0o7


def _make_group_folder(folder: Path, group: str | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    dvcs = [Path(name) for part in ("files", "runs") for name, _, _ in os.walk(folder / part)]
    for each in (folder, *dvcs):
        _open_to_group(each, group)
    if not os.access(folder, os.W_OK):
        raise AzmatError(f"{folder}: you may not write there. Ask to join its Unix group.")


def _open_to_group(folder: Path, group: str | None = None) -> None:
    """Let the group write in a folder. A lab-mate's folder is left as it is."""
    if os.geteuid() not in (0, folder.stat().st_uid):
        return
    # Setgid, so that what any member adds belongs to the group.
    mode = stat.S_IMODE(folder.stat().st_mode) | stat.S_ISGID | stat.S_IRWXG
    if group:
        try:
            shutil.chown(folder, group=group)
        except LookupError:
            raise AzmatError(f"there is no Unix group {group!r}") from None
        mode &= ~stat.S_IRWXO
    folder.chmod(mode)
    # As `setfacl -d -m g::rwx`, since `dvc pull` and `--run-cache` ignore `cache.shared`.
    if not _default_acl(folder):
        rights = {_OWNER: 0o7, _GROUP: 0o7, _OTHERS: mode & 0o5}
        entries = b"".join(_ACL_ENTRY.pack(*entry, -1) for entry in rights.items())
        with suppress(OSError, AttributeError):
            os.setxattr(folder, _DEFAULT_ACL, _ACL_VERSION + entries)


def _default_acl(folder: Path) -> dict[int, int]:
    try:
        entries = os.getxattr(folder, _DEFAULT_ACL).removeprefix(_ACL_VERSION)
    except (OSError, AttributeError):  # Only Linux has the call.
        return {}
    return {tag: rights for tag, rights, _ in _ACL_ENTRY.iter_unpack(entries)}


def _copy_results(new: Path, private_too: bool) -> None:
    """Only the current ones: the cache may still hold what an earlier run made of private files."""
    from dvc.repo import Repo

    with Repo(".") as repo:
        outs = [out for out in repo.index.outs if out.hash_info and (private_too or not out.remote)]
    old = dvc_cache()
    for _, source in cached_objects([(Path(), out.hash_info.value) for out in outs]):
        if not (target := new / source.relative_to(old)).exists():
            for folder in reversed(target.parents[:3]):
                _make_cache_folder(new, folder)
            with atomic(target) as partial:
                shutil.copyfile(source, partial)
                partial.chmod(0o444)


def _make_cache_folder(cache: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if cache.stat().st_mode & stat.S_IWGRP:
        _open_to_group(folder)


def remember_locked_results() -> None:
    """Enter the results that dvc.lock records into DVC's run cache.

    A plain `dvc pull` brings a lab-mate's artifacts without their run-cache entries. Once an edit
    had replaced them in dvc.lock, undoing the edit would compute them again.
    """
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
            _make_cache_folder(cache, folder)
        YAML(typ="safe").dump(result, partial / _get_cache_hash(result))
