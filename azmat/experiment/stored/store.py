"""A model's answer for each text, computed by the first job that asks and kept for all the others.

A store is no artifact: an encoder's states are too large to push. What it lacks is computed again.
Each batch is a file of its own that never changes, so jobs on many machines need no lock.
"""

import json
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from azmat.files import atomic, remove
from azmat.text import batches

BATCH = 1000


class Store(ABC):
    """A file has a line of JSON with each answer's key, size and checksum, then the answers."""

    def __init__(self, source: Path, folder: Path, threads: int = 1) -> None:
        self._source, self._folder, self._threads = source, folder, threads
        self._files: set[Path] = set()
        self._places: dict[str, tuple[Path, int, int, int]] = {}

    @abstractmethod
    def _compute(self, keys: list[str]) -> Iterable[bytes]:
        """With the model in ``source``."""

    def fill(self, keys: Iterable[str]) -> None:
        for batch in batches(keys, BATCH):
            self.recall(batch)

    def recall(self, keys: Sequence[str]) -> list[bytes]:
        answers = {key: self._read(key) for key in keys}
        for batch in batches([key for key, answer in answers.items() if not answer], BATCH):
            self._index_new_files()
            answers |= {key: self._read(key) for key in batch}
            if missing := [key for key in batch if not answers[key]]:
                computed = dict(zip(missing, self._compute(missing), strict=True))
                self._write(computed)
                answers |= computed
        return [answers[key] for key in keys]

    def _read(self, key: str) -> bytes:
        """Empty if the answer is missing or damaged."""
        with suppress(KeyError, FileNotFoundError):
            path, start, size, checksum = self._places[key]
            with path.open("rb", buffering=0) as file:
                file.seek(start)
                if crc32(answer := file.read(size), crc32(key.encode())) == checksum:
                    return answer
        return b""

    def _index_new_files(self) -> None:
        # Oldest first, so that a new answer takes the place of a damaged one.
        for path in sorted(set(self._folder.glob("*.batch")) - self._files):
            self._files.add(path)
            with suppress(ValueError, TypeError, FileNotFoundError), path.open("rb") as file:
                header = file.readline()
                start = len(header)
                for key, size, checksum in json.loads(header):
                    self._places[key] = path, start, size, checksum
                    start += size

    def _write(self, answers: dict[str, bytes]) -> None:
        clear_beside(self._folder)
        header = [(k, len(data), crc32(data, crc32(k.encode()))) for k, data in answers.items()]
        path = self._folder / f"{time.time_ns()}-{secrets.token_hex(4)}.batch"
        with atomic(path) as partial, partial.open("wb") as file:
            file.writelines([json.dumps(header).encode(), b"\n", *answers.values()])


def clear_beside(store: Path) -> None:
    """The folders beside a store were filled by another model, or by other code."""
    for outdated in set(store.parent.glob("*")) - {store}:
        with suppress(OSError):  # Another job is removing it too.
            remove(outdated)
