"""Dilation (Mitchell and Lapata 2010): stretch the head along the direction of its dependent.

To use it, put this in params.yaml:  composers: {dilation: workflow/composers/dilation.py}
"""

import numpy as np

from azmat.compose.plugin import Phrase

STRETCH = 2.0


def compose(head: np.ndarray, dependent: np.ndarray, phrase: Phrase) -> np.ndarray:
    """The vector of a phrase, from the vectors of its two children."""
    length = np.linalg.norm(dependent)
    if phrase.relation == "punct" or length == 0:
        return head
    direction = dependent / length
    stretched = head + (STRETCH - 1) * (head @ direction) * direction
    # Cosines ignore length, and without this it would grow with every level of the tree.
    return stretched / (np.linalg.norm(stretched) or 1)
