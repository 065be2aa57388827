"""Gram matrices of centred features, and linear systems in them."""

import numpy as np

# Rows per panel: enough for BLAS to run at full speed.
_PANEL = 512
# Sorted cosines differ little within a run of this many columns.
_RUN = 32
_WIDE = 512


def _spans(size: int) -> list[tuple[int, int]]:
    return [(start, min(start + _PANEL, size)) for start in range(0, size, _PANEL)]


class Gram:
    """K = XX' for centred X, as row panels of the lower triangle: half the memory and work.

    It is float64 because weights sum thousands of its rows, with signs that nearly cancel.
    """

    def __init__(self, size: int, entries: np.ndarray | None = None) -> None:
        spans = _spans(size)
        ends = np.cumsum([(end - start) * end for start, end in spans])
        self.size, self.entries = size, np.zeros(ends[-1]) if entries is None else entries
        parts = zip(spans, np.split(self.entries, ends[:-1]), strict=True)
        self.panels = [(start, end, part.reshape(-1, end)) for (start, end), part in parts]

    @classmethod
    def of(cls, features: np.ndarray) -> "Gram":
        gram = cls(len(features))
        gram.add(features)
        return gram

    @classmethod
    def total(cls, first: "Gram", *others: "Gram") -> "Gram":
        """The Gram matrix of their features side by side."""
        result = cls(first.size, first.entries.copy())
        for gram in others:
            result.entries += gram.entries
        return result

    def add(self, features: np.ndarray, *also: "Gram", remove: bool = False) -> None:
        """Add feature columns here and to ``also``, or remove some that were added."""
        coarse, fine = _split(features)
        for number, (start, end, _) in enumerate(self.panels):
            product = coarse[start:end] @ coarse[:end].T
            if fine.size:
                product += fine[start:end] @ fine[:end].T
            for gram in (self, *also):
                panel = gram.panels[number][2]
                (np.subtract if remove else np.add)(panel, product, out=panel)

    def release(self) -> None:
        """Free the memory now, though a caller's loop variable may still name this matrix."""
        del self.entries, self.panels

    def times(self, rows: np.ndarray) -> np.ndarray:
        """rows · K"""
        result = np.zeros_like(rows)
        for start, end, panel in self.panels:
            result[:, start:end] += rows[:, :end] @ panel.T
            result[:, :start] += rows[:, start:end] @ panel[:, :start]
        return result


def _split(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centred C and F with XX' = CC' + FF': the means of runs of columns, and what those leave.

    F is so small that float32, at twice the speed, is precise enough for it.
    """
    count, width = features.shape
    runs = width // _RUN if features.dtype == np.float16 and width >= _WIDE else 0
    fine = features[:, : runs * _RUN].astype(np.float32).reshape(count, runs, _RUN)
    means = fine.mean(axis=2)
    fine -= means[:, :, None]
    fine -= fine.mean(axis=0)
    coarse = np.hstack([means * np.sqrt(_RUN, dtype=float), features[:, runs * _RUN :]])
    return coarse - coarse.mean(axis=0), fine.reshape(count, runs * _RUN)


class Cholesky:
    """Solves with K + shift·I, in float32 where that is precise enough to iterate on.

    LAPACK factors in place. Substitution goes by panels, as matrix products, since BLAS's own
    divides only the right-hand sides among its threads, and there are few. If rounding would
    swamp the shift even in float64, ``shift`` is raised.
    """

    def __init__(self, gram: Gram, shift: float) -> None:
        from scipy.linalg import get_lapack_funcs

        largest = max(panel.diagonal(start).max() for start, _, panel in gram.panels)
        noise = largest * np.sqrt(gram.size)
        self._type = np.float32 if 4 * noise * np.finfo(np.float32).eps < shift else np.float64
        self.shift = max(shift, 4 * noise * float(np.finfo(np.float64).eps))
        while True:
            lower = np.zeros((gram.size, gram.size), dtype=self._type)
            for start, end, panel in gram.panels:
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
