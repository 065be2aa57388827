from azmat.datasets import sts3k
from azmat.datasets.structure import DATASET


def test_only_the_development_half_paws_and_the_near_copies_teach_structure(shared):
    pairs = DATASET.read(DATASET.fetch())
    sizes = {"paws": 8000, "sts3k": 1359, "near-copies": 564}
    assert pairs["dataset"].value_counts().to_dict() == sizes
    assert (pairs["gold"].min(), pairs["gold"].max()) == (0, 5)
    test = sts3k.read_sts3k(sts3k.DATASET.fetch()).query("split == 'test'")
    assert {*pairs["a"], *pairs["b"]}.isdisjoint({*test["a"], *test["b"]})
