import numpy as np
import pytest

from azmat.compose.head_word import HeadWord
from azmat.settings import default_params
from azmat.systems.replica.blocks import KINDS, Blocks, NodeCosines, node_cosines
from azmat.systems.replica.models import PairFeatures, read_features, write_features
from tests.compose.made_up import (
    Vectors,
    random_sentences,
    random_vectors,
    right_branching,
    sentence,
)


def blocks(**changes):
    return Blocks.every(default_params()["blocks"] | changes)


def some_cosines():
    sentences = random_sentences(24, longest=14)
    pairs = list(zip(sentences[::2], sentences[1::2], strict=False))
    pairs += [(right_branching(500), right_branching(40)), (sentence("w1"), sentence("w2"))]
    return node_cosines(HeadWord(random_vectors(), 1), pairs)


def by_the_book(pair, layout):
    a, b = pair.depths_a, pair.depths_b
    if layout.deep_nodes == "merge":
        a, b = a.clip(max=layout.max_depth), b.clip(max=layout.max_depth)
    row = []
    for (x, y), slots in zip(layout.depth_pairs, layout.slots, strict=True):
        values = list(pair.values[a == x][:, b == y].ravel()) or [np.float16(layout.empty)]
        if len(values) <= slots:
            row += sorted(np.resize(values, slots), reverse=True)
        elif layout.overfull == "largest":
            row += sorted(values, reverse=True)[:slots]
        else:
            ranks = np.arange(slots) * (len(values) - 1) // max(slots - 1, 1)
            row += list(np.sort(values)[::-1][ranks])
    return row


def test_the_published_widths():
    assert blocks().width == 10_404
    assert [blocks().of_kind(kind).width for kind in KINDS] == [2500, 5200, 2704]
    assert blocks(rounding="down").width == (50 + 25 + 12 + 6 + 3 + 1 + 1) ** 2


def test_a_worked_example():
    values = np.array([[0.25], [0.5], [0.75]], dtype=np.float16)
    pair = NodeCosines(np.array([0, 0, 1]), np.array([0]), values)
    (row,) = blocks(words=3, max_depth=1, empty=-1).expand([pair]).tolist()
    assert row == [0.5] * 4 + [0.25] * 5 + [-1] * 6 + [0.75] * 6 + [-1] * 4


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"words": 5, "max_depth": 3},
        {"words": 5, "max_depth": 3, "deep_nodes": "merge", "rounding": "down"},
        {"words": 4, "overfull": "largest", "empty": -0.3},
    ],
)
def test_expansion_equals_the_plain_recipe(changes):
    pairs = some_cosines()
    for layout in (blocks(**changes), blocks(**changes).of_kind("cross")):
        assert (layout.expand(pairs) == [by_the_book(pair, layout) for pair in pairs]).all()


def test_no_blocks_and_no_pairs():
    assert blocks().where(lambda x, y: False).expand(some_cosines()).shape[1] == 0
    assert blocks().expand([]).shape == (0, 10_404)


def test_cosines_of_known_angles_and_of_a_zero_vector():
    vectors = Vectors({"x": [2, 0], "y": [0, 3], "xy": [1, 1], "zero": [0, 0]})
    a, b = sentence("x y", [(0, "amod", "left")]), sentence("xy zero", [(0, "amod", "right")])
    (found,) = node_cosines(HeadWord(vectors, 1), [(a, b)])
    assert found.depths_a.tolist() == [0, 0, 1]
    np.testing.assert_allclose(found.values, [[0.5**0.5, 0, 0]] * 3, atol=5e-4)


def test_stored_cosines_are_exactly_those_computed(tmp_path):
    pairs = some_cosines()
    surface = np.random.default_rng(0).random((len(pairs), 18), np.float32)
    features = PairFeatures(surface, dict.fromkeys("UGA", pairs))
    write_features(tmp_path, [features[:5], features[5:]])
    stored = read_features(tmp_path, Blocks.every(default_params()["blocks"]))
    assert np.array_equal(stored.surface, surface)
    for pair, again in zip(pairs, stored.cosines["A"], strict=True):
        assert all(map(np.array_equal, pair, again))
