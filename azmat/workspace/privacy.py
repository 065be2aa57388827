"""Keep what is derived from a user's own sentences off the lab's remote.

dvc.yaml sends every derived artifact to the remote named in ``SHARING``: by default the lab's, and
during a hold `private`, a folder inside the workspace.
"""

from pathlib import Path
from typing import Any

from azmat.files import write_text
from azmat.workspace.references import uses_own_sentences

SHARING = Path("workflow/sharing.yaml")
_TEXT = """\
# Written by the pipeline; commit it with dvc.lock. To share your own data, see data.share_own.
push_to: {remote}
"""


def must_hold(params: dict[str, Any]) -> bool:
    return uses_own_sentences(params) and not params["data"]["share_own"]


def set_hold(hold: bool) -> None:
    text = _TEXT.format(remote="private" if hold else '""')
    if not SHARING.exists() or SHARING.read_text() != text:
        write_text(SHARING, text)
