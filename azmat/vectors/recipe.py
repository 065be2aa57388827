"""How to run an encoder, where that is not the usual way."""

from collections.abc import Callable

import numpy as np

# Written only if needed, so that a usual encoder's checksum is that of its export's files alone.
# Its keys, each optional: "pooling", "input_layer", "bits" and "left_out".
RECIPE = "azmat-encoder.json"

# sentence-transformers' other modes than the mean, over one window's token states.
POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
    "max": lambda states: states.max(axis=0),
    "weightedmean": lambda states: np.average(states, 0, np.arange(1, len(states) + 1)),
}
