import pandas as pd
import pytest

from azmat.datasets import sick, structure, sts3k
from azmat.datasets.dataset import COLUMNS


@pytest.fixture
def mirror(shared, tmp_path, monkeypatch):
    monkeypatch.setenv("AZMAT_MIRROR", str(shared / "mirror"))
    monkeypatch.setenv("AZMAT_CACHE", str(tmp_path))


def test_sts3k_families_join_pairs_and_sentences_with_most_words_in_common():
    pairs = pd.DataFrame(
        [
            ("Dogs chase small cats.", "It is so."),
            ("Small cats chase dogs daily.", "Rain fell."),  # 4 of 5 words
            ("Dogs chase.", "We go."),  # exactly half
            ("Snow melts.", "Rain fell."),
        ],
        columns=["a", "b"],
    )
    assert list(sts3k.families(pairs)) == [0, 0, 1, 0]


def test_sts3k_has_the_agreed_split_and_parts(mirror, shared):
    pairs = sts3k.DATASET.read(sts3k.DATASET.fetch())
    development = list(map(int, (shared / "sts3k-development.txt").read_text().split()))
    assert list(pairs.query("split == 'train'")["pair"]) == development
    assert dict(pairs["part"].value_counts()) == {
        "adversarial": 1664,
        "ordinary": 1065,
        "other": 71,
    }
    assert len(pairs.query("split == 'test' and part == 'adversarial'")) == 851
    assert pairs.groupby("family")["split"].nunique().max() == 1


def test_sick_joins_train_and_trial(tmp_path):
    header = "pair_ID\tsentence_A\tsentence_B\trelatedness_score\tentailment_judgment\r\n"
    for at, name in enumerate(["train", "trial", "test_annotated"], 1):
        (tmp_path / f"SICK_{name}.txt").write_text(f'{header}7\t"A  dog \tA cat\t{at}.5\tNEUTRAL\n')
    pairs = sick.DATASET.read(tmp_path)
    assert set(COLUMNS) < set(pairs)
    assert pairs[["split", "official_split", "line", "a", "gold"]].to_numpy().tolist() == [
        ["train", "train", 2, '"A dog', 1.5],
        ["train", "trial", 2, '"A dog', 2.5],
        ["test", "test", 2, '"A dog', 3.5],
    ]


def test_sick_and_paws_have_their_published_sizes(mirror):
    sizes = sick.DATASET.read(sick.DATASET.fetch())["official_split"].value_counts()
    assert dict(sizes) == {"train": 4500, "trial": 500, "test": 4927}
    pairs = structure.PAWS.read(structure.PAWS.fetch())
    assert (len(pairs), pairs["gold"].sum(), set(pairs["split"])) == (8000, 3539, {"train"})
    sentences = pairs.melt("family", ["a", "b"])
    assert sentences.groupby("value")["family"].nunique().max() == 1
