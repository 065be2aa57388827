"""What the slow part found in each response, kept for a second run, where only its user can look.

It holds no text, but vectors give away what a text is about, so it is private data.
"""

import os
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from zipfile import BadZipFile

import joblib
import numpy as np

from azmat.resources.cache import cache_folder, say
from azmat.tasks.mark.marker import Measured
from azmat.version import __version__

KEPT_DAYS = 30


class Cache:
    """A file for each response, named by a hash of it and of the ``settings`` that measured it."""

    def __init__(self, enabled: bool, settings: object) -> None:
        self._folder = _private_folder() if enabled else None
        self._settings = joblib.hash((__version__, settings), "sha1")

    def read(self, response: object) -> Measured:
        """Empty if it is absent, or cut short or damaged, which a zip's checksums show."""
        with suppress(OSError, EOFError, ValueError, BadZipFile):
            return dict(np.load(self._folder / self._name(response))) if self._folder else {}
        return {}

    def write(self, response: object, measured: Measured) -> None:
        with suppress(OSError):  # A full disk costs only the second run's speed.
            if self._folder:
                (entry := self._folder / self._name(response)).touch(0o600)
                np.savez(entry, allow_pickle=False, **measured)

    def _name(self, response: object) -> str:
        return sha256(ascii((self._settings, response)).encode()).hexdigest() + ".npz"


def _private_folder() -> Path | None:
    folder = cache_folder() / f"marking-{os.getuid()}"  # A lab may share the rest of the cache.
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.lstat().st_uid != os.getuid():
            raise PermissionError(0, "it is not your own")
        folder.chmod(0o700)
    except OSError as error:
        say(f"nothing is kept for a second run in {folder}: {error.strerror}")
        return None
    for entry in folder.glob("*.npz"):
        with suppress(OSError):  # Another run has removed it.
            if entry.stat().st_mtime < time.time() - KEPT_DAYS * 24 * 3600:
                entry.unlink()
    return folder
