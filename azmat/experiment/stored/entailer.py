"""An entailment model that judges each premise and hypothesis once."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from azmat.experiment.stored.store import Store
from azmat.vectors.entailer import LABELS, Entailer, Verdicts


class Stored:
    def __init__(self, folder: Path, store: Path, threads: int = 1) -> None:
        self._folder, self._threads, self._store = folder, threads, Store(store, self._compute)

    @property
    def width(self) -> int:
        return self._entailer.width

    def judge(self, pairs: Sequence[tuple[str, str]]) -> Verdicts:
        if not pairs:
            return self._entailer.judge(pairs)
        stored = self._store.recall([json.dumps(pair) for pair in pairs])
        rows = np.array([np.frombuffer(row, np.float32) for row in stored])
        return Verdicts(rows[:, : len(LABELS)], rows[:, len(LABELS) :])

    @cached_property
    def _entailer(self) -> Entailer:
        return Entailer(self._folder, self._threads)

    def _compute(self, keys: list[str]) -> Iterator[bytes]:
        verdicts = self._entailer.judge([tuple(json.loads(key)) for key in keys])
        return (row.tobytes() for row in np.hstack(verdicts, dtype=np.float32))
