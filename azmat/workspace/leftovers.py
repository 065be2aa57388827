"""What a killed run leaves behind. Only for callers who know that no stage is running."""

import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

from azmat.experiment.stages import layout
from azmat.files import PARTIAL, writer_lives

# Which process reads or writes which artifact. DVC takes any process with that number for it.
RWLOCK = Path(".dvc/tmp/rwlock")
# DVC's own are named by 16 random bytes.
_UNFINISHED = re.compile(rf"({PARTIAL}|\.[\w-]{{22}}\.tmp)$")
# Links are not followed, so not a shared cache, where a lab-mate may be writing.
_WRITTEN = (layout.DATA, "logs", "workflow", ".dvc")


def unfinished_files() -> Iterator[Path]:
    yield from list(Path().glob(f".dvc.lock.*{PARTIAL}"))
    for top in _WRITTEN:
        for folder, folders, files in os.walk(top):
            found = (Path(folder, it) for it in (*folders, *files) if _UNFINISHED.search(it))
            # Another command, such as `azmat train`, may be writing here.
            yield from (path for path in found if not writer_lives(path))


def held_hardlink_locks() -> list[Path]:
    """Under `core.hardlink_lock`, a lock and its claim are dated a year ahead, when they expire."""
    tomorrow = time.time() + 24 * 3600
    locks = (*RWLOCK.parent.glob("*lock"), *RWLOCK.parent.glob("exps/*lock"))
    return sorted(lock for lock in locks if lock.stat().st_mtime > tomorrow)
