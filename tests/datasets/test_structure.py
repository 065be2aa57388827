from azmat.datasets import sts3k
from azmat.datasets.structure import DATASET


def test_only_the_development_half_and_paws_teach_structure(shared):
    pairs = DATASET.read(DATASET.fetch())
    assert pairs["dataset"].value_counts().to_dict() == {"paws": 8000, "sts3k": 1359}
    assert (pairs["gold"].min(), pairs["gold"].max()) == (0, 5)
    test = sts3k.read_sts3k(sts3k.DATASET.fetch()).query("split == 'test'")
    assert {*pairs["a"], *pairs["b"]}.isdisjoint({*test["a"], *test["b"]})
