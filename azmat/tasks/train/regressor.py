"""AZMAT as a scikit-learn regressor whose samples are pairs of sentences."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from azmat.errors import AzmatError
from azmat.runtime.inputs import Pairs, text_pairs
from azmat.runtime.locate import PathLike
from azmat.tasks.train.training import Options, train


class SimilarityRegressor(RegressorMixin, BaseEstimator):
    """Learns ratings, on any scale, from a list of pairs or a table of two columns.

    ``system`` is "static", "contextual" or "SUGA". The first two take a ridge ``penalty``, which
    by default each fit chooses by cross-validation; SUGA takes ``C``. ``vectors``, ``parser`` and
    ``encoder`` are paths to your own. Clones in one process share their parses.

    After ``fit``, ``model_`` is an :class:`azmat.Model`, which can explain and be saved.
    """

    def __init__(
        self,
        system: str = "static",
        *,
        penalty: float | None = None,
        C: float | None = None,
        vectors: PathLike | None = None,
        parser: PathLike | None = None,
        encoder: PathLike | None = None,
    ) -> None:
        self.system = system
        self.penalty = penalty
        self.C = C
        self.vectors = vectors
        self.parser = parser
        self.encoder = encoder

    def fit(self, X: Pairs, y: ArrayLike) -> Self:
        options = Options(
            self.system, self.penalty, self.C, self.vectors, self.parser, self.encoder
        )
        try:
            gold = np.asarray(y, dtype=float)
        except (TypeError, ValueError):
            raise AzmatError("y must be numbers, one for each pair") from None
        self.model_ = train(options, list(text_pairs(X)), gold, cross_validate=False).model
        return self

    def predict(self, X: Pairs) -> np.ndarray:
        check_is_fitted(self)
        # In this process, where the parses are.
        return self.model_.score(X, workers=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags
