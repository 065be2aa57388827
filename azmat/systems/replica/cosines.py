"""The cosine of every node of one sentence with every node of the other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from azmat.compose.composer import Composer
from azmat.trees.sentence import Sentence


class NodeCosines(NamedTuple):
    depths_a: np.ndarray
    depths_b: np.ndarray
    # Nodes of a by nodes of b. Always float16, as stored, so scoring sees what training saw.
    values: np.ndarray


def node_cosines(
    composer: Composer, pairs: Sequence[tuple[Sentence, Sentence]]
) -> list[NodeCosines]:
    """A node whose vector is zero has cosine 0 with everything."""
    sentences = list({sentence.text: sentence for pair in pairs for sentence in pair}.values())
    trees = [sentence.tree(composer.tree_kind) for sentence in sentences]
    depths, units = {}, {}
    for it, tree, nodes in zip(sentences, trees, composer.compose(sentences, trees), strict=True):
        nodes = nodes.astype(np.float64)
        lengths = np.sqrt(np.einsum("ij,ij->i", nodes, nodes))
        nodes /= np.where(lengths > 0, lengths, 1)[:, None]
        depths[it.text], units[it.text] = tree.depths.astype(np.int16), nodes
    return [
        NodeCosines(
            depths[a.text], depths[b.text], (units[a.text] @ units[b.text].T).astype(np.float16)
        )
        for a, b in pairs
    ]
