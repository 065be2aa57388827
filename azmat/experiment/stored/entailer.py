"""An entailment model that judges each premise and hypothesis once."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from safetensors.numpy import load, save

from azmat.experiment.stored.store import Store
from azmat.vectors.entailer import Entailer, Verdicts


class Stored(Store):
    def judge(self, pairs: Sequence[tuple[str, str]]) -> Verdicts:
        if not pairs:
            return self._entailer.judge(pairs)
        rows = list(map(load, self.recall([json.dumps(pair) for pair in pairs])))
        return Verdicts(*(np.array([row[field] for row in rows]) for field in Verdicts._fields))

    @property
    def width(self) -> int:
        return self._entailer.width

    @cached_property
    def _entailer(self) -> Entailer:
        return Entailer(self._source, self._threads)

    def _compute(self, keys: list[str]) -> Iterator[bytes]:
        verdicts = self._entailer.judge([tuple(json.loads(key)) for key in keys])
        for row in zip(*verdicts, strict=True):
            yield save(dict(zip(Verdicts._fields, row, strict=True)))
