"""A lab's shared cache or remote, and how a user's own files are kept from it.

There are three ways out. dvc.yaml sends every derived artifact to the remote named in ``SHARING``,
which during a hold is `private`, a folder inside the workspace. A shared cache is refused. And git
is told to ignore the files themselves.
"""

import os
import re
import shutil
import stat
import struct
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.files import atomic, read_json, write_text
from azmat.workspace.running import LOCK, OWN_CACHE, cached_objects, dvc, dvc_cache, shared_cache

SHARING = Path("workflow/sharing.yaml")
# Whether the parameters last planned ask for a hold. SHARING follows it at the end of a run.
HOLD = layout.DATA / "hold.json"
_TEXT = """\
# Written by the pipeline; commit it with dvc.lock. To share your own data, see data.share_own.
push_to: {remote}
"""

REMOTE = "lab"
_CONSENT = "set data.share_own to true"
_EXPOSED = "your own files are in use, and the lab could read all that is made from them in"

# Linux's encoding of a POSIX ACL: a version, then a tag, rights and an id for each entry.
_DEFAULT_ACL = "system.posix_acl_default"
_ACL_VERSION, _ACL_ENTRY = struct.pack("<I", 2), struct.Struct("<HHi")
_OWNER, _GROUP, _MASK, _OTHERS = 0x01, 0x04, 0x10, 0x20


def hold_is_planned() -> bool:
    return HOLD.exists() and read_json(HOLD)["hold"]


def set_hold(hold: bool) -> None:
    text = _TEXT.format(remote="private" if hold else '""')
    if not SHARING.exists() or SHARING.read_text() != text:
        write_text(SHARING, text)


def check_cache_is_private() -> None:
    if folder := shared_cache():
        advice = "To keep it private, run `azmat share --leave-cache`. To share it,"
        raise AzmatError(f"{_EXPOSED} the shared cache {folder}. {advice} {_CONSENT}.")


def keep_from_git(name: str) -> None:
    """Ignore a file or folder that `git add --all` or `dvc exp run` would begin to track."""
    path = Path(name).resolve()
    untracked = _git("--literal-pathspecs", "ls-files", "-o", "--exclude-standard", "--", path)
    # Where there is no repository yet, one may be made later.
    if untracked.stdout or (untracked.returncode and path.is_relative_to(Path.cwd())):
        pattern = re.sub(r"[\\*?\[ ]", r"\\\g<0>", path.name)
        add_ignores(path.parent / ".gitignore", [f"/{pattern}"])


def add_ignores(file: Path, patterns: list[str]) -> None:
    """Append those that the file lacks."""
    before = file.read_bytes() if file.exists() else b""
    lines = (pattern.encode(errors="surrogateescape") for pattern in patterns)
    if missing := [line for line in lines if line not in before.splitlines()]:
        with file.open("ab") as stream:
            stream.write(b"\n" * (before[-1:] not in b"\n") + b"\n".join(missing) + b"\n")


def git_carries(name: str) -> bool:
    # 0 means ignored, and 128 outside the repository or no repository at all.
    return _git("check-ignore", "--quiet", "--", name).returncode == 1


def _git(*arguments: str | Path) -> subprocess.CompletedProcess[bytes]:
    if not shutil.which("git"):
        return subprocess.CompletedProcess([], 128, b"")
    return subprocess.run(["git", *arguments], capture_output=True, check=False)


def share_cache(folder: Path, group: str | None) -> None:
    """Use ``folder`` as this workspace's cache, and put there what a push would upload."""
    if hold_is_planned():
        raise AzmatError(f"{_EXPOSED} {folder}. Use another workspace, or {_CONSENT} and run once.")
    folder = folder.absolute()
    _make_group_folder(folder, group)
    _copy_results(folder, private_too=False)
    dvc("config", "--local", "cache.dir", str(folder))
    dvc("config", "--local", "cache.shared", "group")
    # A hard link can be made only by the file's owner, and a symbolic one invites edits in place.
    dvc("config", "--local", "cache.type", "reflink,copy")
    remember_locked_results()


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
    """Enter the results that dvc.lock records into DVC's run cache."""
    # Artifacts that were pulled or copied come without entries, and would be computed again.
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
