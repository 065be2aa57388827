"""How much the fixed widths, made for balanced trees, lose on real ones."""

from collections.abc import Sequence

import numpy as np

from azmat.systems.replica.blocks import Blocks, NodeCosines


def width_losses(pairs: Sequence[NodeCosines], blocks: Blocks) -> dict[str, float]:
    """Shares of the sentences, of the cosines and of the slots; each trio of shares sums to 1."""
    counts = np.array(
        [
            np.bincount(blocks.assign(it).ravel() + 1, minlength=len(blocks.slots) + 1)
            for it in pairs
        ]
    )
    too_deep, counts = counts[:, 0].sum(), counts[:, 1:]
    cosines, slots = too_deep + counts.sum(), len(pairs) * blocks.width
    kept = np.minimum(counts, blocks.slots).sum()
    empty = ((counts == 0) * blocks.slots).sum()
    depths = np.array([side[-1] for pair in pairs for side in (pair.depths_a, pair.depths_b)])
    return {
        "median_depth": float(np.median(depths)),
        "sentences_too_deep": float(np.mean(depths > blocks.max_depth)),
        "cosines_kept": kept / cosines,
        "cosines_too_deep": too_deep / cosines,
        "cosines_overfull": (counts.sum() - kept) / cosines,
        "slots_used": kept / slots,
        "slots_repeated": (slots - kept - empty) / slots,
        "slots_empty": empty / slots,
    }
