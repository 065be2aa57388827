import math

import pytest

from azmat.datasets.sample import SAMPLE
from azmat.datasets.semeval import read_ranking, read_semeval, write_predictions
from azmat.errors import AzmatError
from azmat.tables.reader import read_rated
from tests.tables.tables import read_rows, save, triples

THREE = "A b\tC d\nE f\tG h\nI j\tK l\n"


def test_the_sample_has_what_the_real_data_has():
    pairs = read_semeval(SAMPLE)
    train, test = pairs[pairs["split"] == "train"], pairs[pairs["split"] == "test"]
    assert list(pairs["pair"]) == list(range(320))
    assert (train["gold"].count(), len(test), test["gold"].count()) == (218, 102, 90)
    assert set(test["domain"]) - set(train["domain"]) == {"answers"}
    assert set(train["year"][train["domain"] == "headlines"]) == {2013, 2014}
    assert train.duplicated(["a", "b"]).sum() == 2
    assert len(train.merge(test, on=["a", "b"])) == 1


def test_the_real_data(shared):
    folder = shared / "mirror" / "semeval"
    pairs = read_semeval(folder)
    counts = pairs.groupby("split")["gold"].agg(["size", "count"])
    assert counts.to_numpy().tolist() == [[8500, 3000], [10592, 10592]]
    assert set(pairs["year"][pairs["domain"] == "OnWN"]) == {2012, 2013, 2014}
    # The general reader, which has to guess, agrees with the one that knows the layout.
    for path in folder.glob("*/STS.input.*.txt"):
        rows = read_rows(path, need_gold=True)
        known = pairs[pairs["dataset"] == f"{path.parent.name}/{rows[0].domain}"]
        assert [(row.a, row.b, row.problem) for row in rows] == [
            (a, b, "") for a, b in zip(known["a"], known["b"], strict=True)
        ]


def test_the_official_ranking(shared):
    ranking = read_ranking(shared / "mirror" / "semeval" / "ranking-2015.csv")
    assert list(ranking["rank"]) == list(range(1, 75))
    assert list(ranking.loc[0, ["run", "belief", "mean"]]) == ["DLS@CU-S1", 0.7491, 0.8015]


def test_blank_gold_lines(tmp_path):
    path = save(tmp_path, THREE, "STS.input.demo.txt")
    save(tmp_path, "3\r\n\r\n0\r\n", "STS.gs.demo.txt")
    assert [gold for _, _, gold in triples(path)] == [3, None, 0]
    assert read_rated(path)[["gold", "domain"]].to_numpy().tolist() == [[3, "demo"], [0, "demo"]]


@pytest.mark.parametrize(
    ("gold", "cause"),
    [("3\n0\n", "ends at line 2"), ("3\n0\n1\n2\n", "line 4: a rating with no"), (None, "STS.gs")],
)
def test_ratings_that_do_not_line_up(tmp_path, gold, cause):
    folder = tmp_path / "STS2015-gold"
    folder.mkdir()
    path = save(folder, THREE, "STS.input.demo.txt")
    if gold:
        save(folder, gold, "STS.gs.demo.txt")
    with pytest.raises(AzmatError, match=cause):
        read_rated(path)
    with pytest.raises(AzmatError, match=cause):
        read_semeval(tmp_path)


def test_later_years_name_their_sources(tmp_path):
    path = save(tmp_path, THREE.replace("\n", "\tA web site\tA book\n"), "STS2016.input.x.txt")
    assert triples(path)[0] == ("A b", "C d", None)


def test_predictions_stay_in_their_folder_and_apart(tmp_path):
    domains = ["answers-forums", "../up", "a/b", "a%2Fb", "a_b", "ü" * 300, "ü" * 301, ""]
    paths = [write_predictions(tmp_path, name, [i, math.pi]) for i, name in enumerate(domains)]
    assert sorted(tmp_path.iterdir()) == sorted(paths)
    assert paths[0].name == "STS.output.answers-forums.txt"
    assert paths[2].read_text() == "2.000000\n3.141593\n"
