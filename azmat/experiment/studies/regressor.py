"""SUGA's Gram matrix under other layouts of its blocks."""

from collections.abc import Iterator
from dataclasses import replace

from azmat.systems.replica.blocks import KINDS, Blocks
from azmat.systems.replica.features import TREE_SUBSYSTEMS, PairFeatures
from azmat.systems.replica.gram import Gram

# The layout of params.yaml, which is the paper's unless it was changed.
PUBLISHED = "published"
# Layouts are compared at the paper's C, so that a change of svr.C does not rerun them.
PUBLISHED_C = 1.0


def layout_grams(features: PairFeatures, blocks: Blocks) -> Iterator[tuple[str, Gram]]:
    """Each layout's matrix, the published one first, valid until the next is asked for."""
    common, other_leaves, far = (Gram(len(features)) for _ in range(3))
    common.add(features.surface)
    near_phrases = blocks.where(lambda x, y: x + y > 0 and abs(x - y) <= 1)
    for subsystem in TREE_SUBSYSTEMS:
        cosines = features.cosines[subsystem]
        (common if subsystem == "G" else other_leaves).add(blocks.of_kind("leaf").expand(cosines))
        for kind in KINDS[1:]:
            common.add(near_phrases.of_kind(kind).expand(cosines))
            far.add(blocks.of_kind(kind).where(lambda x, y: abs(x - y) > 1).expand(cosines))

    layouts = {
        PUBLISHED: (common, other_leaves, far),
        "one leaf block": (common, far),
        "near-equal depths": (common, other_leaves),
    }
    for name, grams in layouts.items():
        gram = Gram.total(*grams)
        yield name, gram
        gram.release()

    # The other rule for deep nodes changes only the blocks of the last depth.
    gram = Gram.total(*layouts[PUBLISHED])
    last = blocks.where(lambda x, y: max(x, y) == blocks.max_depth)
    other = replace(last, deep_nodes="merge" if blocks.deep_nodes == "drop" else "drop")
    for cosines in features.cosines.values():
        gram.add(last.expand(cosines), remove=True)
        gram.add(other.expand(cosines))
    yield f"deep nodes {'merged' if other.deep_nodes == 'merge' else 'dropped'}", gram
