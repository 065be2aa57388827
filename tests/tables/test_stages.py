import shutil

import numpy as np
import pandas as pd
import pytest

from azmat.artifacts import read_table
from azmat.datasets.own import read_own
from azmat.datasets.sample import SAMPLE
from azmat.datasets.semeval import read_semeval
from azmat.errors import AzmatError
from azmat.experiment.stages import datasets, layout
from azmat.experiment.stages.inputs import prediction_table
from azmat.experiment.stages.layout import Job
from tests.tables.tables import save


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLE, layout.SEMEVAL)


def run(files=None, **data):
    defaults = {"train_domains": ["all"], "own_train": [], "skip_bad_rows": False}
    datasets.run_read_pairs(Job(params={"data": defaults | data}, files=files or {}))
    return read_table(layout.PAIRS)


def test_sentences_are_distinct_and_reruns_identical():
    pairs = run()
    assert sorted(read_table(layout.SENTENCES)["text"]) == sorted({*pairs["a"], *pairs["b"]})
    before = layout.PAIRS.read_bytes()
    run()
    assert layout.PAIRS.read_bytes() == before


def test_the_test_sentences_have_no_say_in_what_trains_or_in_its_order():
    run()
    before = layout.PAIRS.read_bytes(), layout.SENTENCES.read_bytes()
    for path in layout.SEMEVAL.glob("STS2015-gold/STS.input.*.txt"):
        lines = path.read_text().splitlines()
        path.write_text("".join(f"Line {n}.\tAnother {n}.\n" for n in range(len(lines))))
    assert "Line 0." in set(read_semeval(layout.SEMEVAL)["a"])
    run()
    assert (layout.PAIRS.read_bytes(), layout.SENTENCES.read_bytes()) == before


def test_one_domain_is_allowed_with_a_note(capsys):
    pairs = run(train_domains=["headlines"])
    assert pairs["split"].value_counts().to_dict() == {"train": 60}
    assert list(pairs["pair"]) == list(range(60))
    assert "only training domain" in capsys.readouterr().err


def test_bad_choices_of_domain():
    with pytest.raises(AzmatError, match="'Headline'; did you mean 'headlines'"):
        run(train_domains=["Headline"])
    with pytest.raises(AzmatError, match="give 0 training pairs"):
        run(train_domains=[])


def test_own_files(tmp_path):
    files = {
        "more": save(tmp_path, "a,b,gold,domain\nx,y,1,law\nz,w,,law\nu,v,2,\n", "more.csv"),
        "exam": save(tmp_path, "3\tA b\tC d\n\tE f\tG h\n", "exam.tsv"),
    }
    pairs = run(files, own_train=["more"])
    assert pairs[["pair", "split", "domain", "line", "gold"]][218:].to_numpy().tolist() == [
        [218, "train", "law", 2, 1],
        [219, "train", "more", 4, 2],
    ]
    [exam] = read_own({"exam": files["exam"]}, "test", skip_bad_rows=False)
    assert exam[["split", "domain", "line"]].to_numpy().tolist() == [
        ["test", "exam", 1],
        ["test", "exam", 2],
    ]
    np.testing.assert_array_equal(exam["gold"], [3, np.nan])
    assert pairs.dtypes.equals(run().dtypes)


def test_the_faults_of_all_own_files_come_together(tmp_path):
    files = {
        "likert": save(tmp_path, "a,b,gold\nx,y,1\nz,w,7\n", "likert.csv"),
        "gaps": save(tmp_path, f"a,b,gold\nx,,1\n{'w ' * 600},y,2\n", "gaps.csv"),
    }
    with pytest.raises(
        AzmatError, match=r"(?s)line 3: the rating is outside 0-5.*empty.*600 words"
    ):
        run(files, own_train=["likert", "gaps"])
    assert not layout.PAIRS.exists()


def test_bad_rows_can_be_skipped_and_files_share_a_domain(tmp_path, capsys):
    files = {
        "one": save(tmp_path, "a,b,gold,domain\nx,y,1,Law\n#NAME?,w,2,Law\n", "one.csv"),
        "two": save(tmp_path, "a,b,gold,domain\nu,v,3,law\ns,t,4,law\n", "two.csv"),
    }
    with pytest.raises(AzmatError, match=r"data\.skip_bad_rows: true"):
        run(files, own_train=["one", "two"])
    pairs = run(files, own_train=["one", "two"], skip_bad_rows=True)[218:]
    assert (list(pairs["gold"]), set(pairs["domain"])) == ([1, 3, 4], {"law"})
    assert "skipped 1 bad row" in capsys.readouterr().err


def test_prediction_table_goes_by_position_and_refuses_nan():
    table = prediction_table(pd.Series([7, 3], index=[1, 0]), "S", "test", pd.Series([1, 2]))
    assert table.to_numpy().tolist() == [[7, "S", "test", 1], [3, "S", "test", 2]]
    with pytest.raises(ValueError, match=r"pairs \[3\]"):
        prediction_table([7, 3], "S", "test", [1, np.nan])
