"""A small classifier with one hidden layer, trained by scikit-learn and kept as four arrays."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

ROWS_AT_ONCE = 20_000
UNITS, PENALTY, STEP, EPOCHS = 32, 0.05, 0.0015, 25


class Network(NamedTuple):
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        """One column per class."""
        parts = np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1)
        states = (np.maximum(part @ self.hidden + self.hidden_bias, 0) for part in parts)
        return softmax(np.vstack([it @ self.output for it in states]) + self.output_bias, axis=1)


def fit_network(rows: np.ndarray, labels: np.ndarray, classes: int, members: int) -> Network:
    """Several networks side by side, whose logits are averaged."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = [
            MLPClassifier(
                (UNITS,), alpha=PENALTY, learning_rate_init=STEP, max_iter=EPOCHS, random_state=seed
            ).fit(rows, labels)
            for seed in range(members)
        ]
    seen = fitted[0].classes_  # A class with no example is never predicted.
    output, output_bias = np.zeros((UNITS * members, classes)), np.full(classes, -30.0)
    output[:, seen] = np.vstack([it.coefs_[1] for it in fitted]) / members
    output_bias[seen] = np.mean([it.intercepts_[1] for it in fitted], axis=0)
    hidden = np.hstack([it.coefs_[0] for it in fitted])
    hidden_bias = np.hstack([it.intercepts_[0] for it in fitted])
    return Network(*(it.astype(np.float32) for it in (hidden, hidden_bias, output, output_bias)))
