"""Gram matrices of centred features, and linear systems in them."""

from collections.abc import Iterator

import numpy as np

# Rows per panel, and feature columns per product: enough for BLAS to run at full speed.
_PANEL = 512
_SLAB = 2048


def _spans(size: int) -> list[tuple[int, int]]:
    return [(start, min(start + _PANEL, size)) for start in range(0, size, _PANEL)]


class Gram:
    """K = XX' for centred X, as row panels of the lower triangle: half the memory and work.

    It is float64 because weights sum thousands of its rows, with signs that nearly cancel.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self._panels = [np.zeros((end - start, end)) for start, end in _spans(size)]

    @classmethod
    def of(cls, features: np.ndarray) -> "Gram":
        gram = cls(len(features))
        gram.add(features)
        return gram

    @classmethod
    def total(cls, *grams: "Gram") -> "Gram":
        """The Gram matrix of their features side by side."""
        result = cls(grams[0].size)
        for gram in grams:
            for panel, other in zip(result._panels, gram._panels, strict=True):
                panel += other
        return result

    def add(self, features: np.ndarray, also: "Gram | None" = None, remove: bool = False) -> None:
        """Add feature columns here and to ``also``, or remove some that were added."""
        combine = np.subtract if remove else np.add
        for first in range(0, features.shape[1], _SLAB):
            slab = features[:, first : first + _SLAB].astype(np.float64)
            slab -= slab.mean(axis=0)
            for number, (start, end) in enumerate(_spans(self.size)):
                product = slab[start:end] @ slab[:end].T
                for gram in (self, also) if also else (self,):
                    combine(gram._panels[number], product, out=gram._panels[number])

    def release(self) -> None:
        """Free the memory now, though a caller's loop variable may still name this matrix."""
        self._panels = []

    def panels(self) -> Iterator[tuple[int, int, np.ndarray]]:
        for (start, end), panel in zip(_spans(self.size), self._panels, strict=True):
            yield start, end, panel

    def diagonal(self) -> np.ndarray:
        return np.concatenate([panel.diagonal(start) for start, _, panel in self.panels()])

    def times(self, rows: np.ndarray) -> np.ndarray:
        """rows · K"""
        result = np.zeros_like(rows)
        for start, end, panel in self.panels():
            result[:, start:end] += rows[:, :end] @ panel.T
            result[:, :start] += rows[:, start:end] @ panel[:, :start]
        return result


class Cholesky:
    """Solves with K + shift·I, in float32 where that is precise enough to iterate on.

    LAPACK factors in place. Substitution goes by panels, as matrix products, since BLAS's own
    divides only the right-hand sides among its threads, and there are few. If rounding would
    swamp the shift even in float64, ``shift`` is raised.
    """

    def __init__(self, gram: Gram, shift: float) -> None:
        from scipy.linalg import get_lapack_funcs

        noise = gram.diagonal().max() * np.sqrt(gram.size)
        self._type = np.float32 if 4 * noise * np.finfo(np.float32).eps < shift else np.float64
        self.shift = max(shift, 4 * noise * float(np.finfo(np.float64).eps))
        while True:
            lower = np.zeros((gram.size, gram.size), dtype=self._type)
            for start, end, panel in gram.panels():
                lower[start:end, :end] = panel
            lower.flat[:: gram.size + 1] += self.shift
            potrf, trtri = get_lapack_funcs(("potrf", "trtri"), (lower,))
            # To Fortran, a lower triangle by rows is an upper one by columns.
            lower, failed = potrf(lower.T, lower=False, overwrite_a=True, clean=False)
            if not failed:
                break
            del lower
            self.shift *= 10 if self._type is np.float64 else 1
            self._type = np.float64
        self._panels = [
            (start, end, lower.T[start:end, :start], np.triu(trtri(lower[start:end, start:end])[0]))
            for start, end in _spans(gram.size)
        ]

    def solve(self, rows: np.ndarray) -> np.ndarray:
        """rows · (K + shift·I)⁻¹"""
        x: np.ndarray = rows.astype(self._type)
        for start, end, panel, inverse in self._panels:
            x[:, start:end] = (x[:, start:end] - x[:, :start] @ panel.T) @ inverse
        for start, end, panel, inverse in reversed(self._panels):
            x[:, start:end] = x[:, start:end] @ inverse.T
            x[:, :start] -= x[:, start:end] @ panel
        return x.astype(np.float64)
