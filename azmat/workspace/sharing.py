"""Point a workspace at a lab's shared cache or remote."""

import os
import shutil
import stat
import struct
from contextlib import suppress
from pathlib import Path

from azmat.errors import AzmatError
from azmat.files import atomic
from azmat.workspace.dvc_command import dvc
from azmat.workspace.integrity import cache_folder

REMOTE = "lab"
_DEFAULT_ACL = "system.posix_acl_default"


def share_cache(folder: Path, group: str | None) -> None:
    """Use ``folder`` as this workspace's cache, keeping what the old one holds."""
    folder = folder.absolute()
    _make_group_folder(folder, group)
    old = cache_folder()
    if old.is_dir() and not old.samefile(folder):
        _copy_missing(old, folder)
    dvc("config", "--local", "cache.dir", str(folder))
    dvc("config", "--local", "cache.shared", "group")
    # A hard link can be made only by the file's owner, and a symbolic one invites edits in place.
    dvc("config", "--local", "cache.type", "reflink,copy")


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


def _make_group_folder(folder: Path, group: str | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if os.geteuid() in (0, folder.stat().st_uid):
        if group:
            try:
                shutil.chown(folder, group=group)
            except LookupError:
                raise AzmatError(f"there is no Unix group {group!r}") from None
        # Setgid, so that what any member adds belongs to the group.
        folder.chmod(stat.S_IMODE(folder.stat().st_mode) | stat.S_ISGID | stat.S_IRWXG)
        _let_the_group_write_below(folder)
    if not os.access(folder, os.W_OK):
        raise AzmatError(f"{folder}: you may not write there. Ask to join its Unix group.")


def needs_umask(folder: Path) -> bool:
    """Whether only each member's umask can keep new subfolders writable by the group."""
    try:
        return _DEFAULT_ACL not in os.listxattr(folder)
    except (OSError, AttributeError):
        return True


def _let_the_group_write_below(folder: Path) -> None:
    """`setfacl -d -m g::rwx`, since `dvc pull` and `--run-cache` ignore `cache.shared`."""
    if needs_umask(folder):
        owner, group, others = (0x01, 0o7), (0x04, 0o7), (0x20, folder.stat().st_mode & 0o5)
        entries = (struct.pack("<HHi", *entry, -1) for entry in (owner, group, others))
        with suppress(OSError, AttributeError):
            os.setxattr(folder, _DEFAULT_ACL, struct.pack("<I", 2) + b"".join(entries))


def _copy_missing(old: Path, new: Path) -> None:
    for source in sorted(old.rglob("*")):
        target = new / source.relative_to(old)
        if source.is_dir():
            _make_group_folder(target, None)
        elif not target.exists():
            with atomic(target) as partial:
                shutil.copyfile(source, partial)
                partial.chmod(0o444)
