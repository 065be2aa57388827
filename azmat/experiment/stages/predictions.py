"""The one shape in which every stage records what a system predicted."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

# Held out by fold, held out by domain, the test set, and fitted values.
SCHEMES = ("known", "unknown", "test", "train")


def prediction_table(
    pair_ids: ArrayLike, system: str, scheme: str, values: ArrayLike
) -> pd.DataFrame:
    """Columns pair, system, scheme and prediction. Ids and values are matched by position."""
    pairs, predictions = np.asarray(pair_ids, dtype=np.int64), np.asarray(values, dtype=np.float64)
    if scheme not in SCHEMES:
        raise ValueError(f"{system}: the scheme {scheme!r} is not one of {SCHEMES}")
    if pairs.shape != predictions.shape:
        raise ValueError(f"{system}: {predictions.shape} predictions for {pairs.shape} pairs")
    if not np.isfinite(predictions).all():
        raise ValueError(
            f"{system}: no finite prediction for pairs {pairs[~np.isfinite(predictions)]}"
        )
    return pd.DataFrame(
        {"pair": pairs, "system": system, "scheme": scheme, "prediction": predictions}
    )
