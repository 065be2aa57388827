"""Keep what is derived from a user's own sentences off the lab's remote.

dvc.yaml sends every derived artifact to the remote named in ``SHARING``: by default the lab's, and
during a hold `private`, a folder inside the workspace.
"""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from azmat.files import write_text
from azmat.workspace.references import own_sentence_files

SHARING = Path("workflow/sharing.yaml")
_TEXT = """\
# Written by the pipeline; commit it with dvc.lock. To share your own data, see data.share_own.
push_to: {remote}
"""
_KEPT_PRIVATE = (
    "`dvc push` uploads only the downloaded resources: the trees, features, models, predictions "
    "and report stay on this machine, in .dvc/private, and a lab-mate's `dvc pull` fails on them. "
    "To share them, set data.share_own to true and run again."
)


def must_hold(params: dict[str, Any]) -> bool:
    return bool(own_sentence_files(params)) and not params["data"]["share_own"]


def hold_notice(params: dict[str, Any]) -> str:
    files = ", ".join(dict.fromkeys(own_sentence_files(params)))
    notice = f"Your own sentences are in use ({files}), so {_KEPT_PRIVATE}"
    for path in filter(git_would_add, own_sentence_files(params)):
        notice += (
            f"\nBut git does not ignore {path}, and `dvc exp run` commits it: move it to inputs/."
        )
    return notice


def git_would_add(path: str) -> bool:
    # 0 means ignored, and 128 outside the repository or no repository at all.
    command = ["git", "check-ignore", "--quiet", "--", path]
    if not shutil.which("git"):
        return False
    return subprocess.run(command, capture_output=True, check=False).returncode == 1


def set_hold(hold: bool) -> None:
    text = _TEXT.format(remote="private" if hold else '""')
    if not SHARING.exists() or SHARING.read_text() != text:
        write_text(SHARING, text)
