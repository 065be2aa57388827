"""Keep a user's own files, and all that is derived from them, from the rest of the lab.

There are three ways out. dvc.yaml sends every derived artifact to the remote named in ``SHARING``,
which during a hold is `private`, a folder inside the workspace. A shared cache is refused. And git
is told to ignore the files themselves.
"""

import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.files import read_json, write_text
from azmat.workspace.integrity import shared_cache
from azmat.workspace.references import own_files

SHARING = Path("workflow/sharing.yaml")
# Whether the parameters last planned ask for a hold. SHARING follows it at the end of a run.
HOLD = layout.DATA / "hold.json"
_TEXT = """\
# Written by the pipeline; commit it with dvc.lock. To share your own data, see data.share_own.
push_to: {remote}
"""
_KEPT_PRIVATE = (
    "`dvc push` uploads only the public data sets: the resources, trees, features, models, "
    "predictions and report stay on this machine, in .dvc/private, and a lab-mate's `dvc pull` "
    "fails on them. To share them, set data.share_own to true and run again."
)


def must_hold(params: dict[str, Any]) -> bool:
    return bool(own_files(params)) and not params["data"]["share_own"]


def hold_is_planned() -> bool:
    return HOLD.exists() and read_json(HOLD)["hold"]


def hold_notice(params: dict[str, Any]) -> str:
    return f"Your own files are in use ({', '.join(own_files(params))}), so {_KEPT_PRIVATE}"


def set_hold(hold: bool) -> None:
    text = _TEXT.format(remote="private" if hold else '""')
    if not SHARING.exists() or SHARING.read_text() != text:
        write_text(SHARING, text)


def check_cache_is_private() -> None:
    if folder := shared_cache():
        raise AzmatError(
            f"your own files are in use, and the lab could read all that is made from them in the "
            f"shared cache {folder}. To keep it private, run `azmat share --leave-cache`. "
            "To share it, set data.share_own to true."
        )


def keep_from_git(name: str) -> None:
    """Ignore a file or folder that `git add --all` or `dvc exp run` would begin to track."""
    path = Path(name).resolve()
    untracked = _git(
        "--literal-pathspecs", "ls-files", "--others", "--exclude-standard", "--", path
    )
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
