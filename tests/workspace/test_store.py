"""What one job works out, no other works out again."""

import pytest

from azmat.experiment.stored import store
from azmat.experiment.stored.store import Store


@pytest.fixture
def asked():
    return []


@pytest.fixture
def job(tmp_path, asked, monkeypatch):
    monkeypatch.setattr(store, "BATCH", 2)

    class Capitals(Store):
        def _compute(self, keys):
            asked.extend(keys)
            return [key.upper().encode() for key in keys]

    return lambda edition="first": Capitals(tmp_path, tmp_path / edition)


def test_jobs_share_their_answers_even_while_both_run(job, asked):
    one, other = job(), job()
    assert one.recall(["a", "b\né", "a", "c"]) == [b"A", "B\nÉ".encode(), b"A", b"C"]
    assert other.recall(["d", "b\né"]) == [b"D", "B\nÉ".encode()]
    assert one.recall(["d", "c"]) == job().recall(["d", "c"]) == [b"D", b"C"]
    assert asked == ["a", "b\né", "c", "d"]


def test_no_damage_gives_a_wrong_answer(job, asked, tmp_path):
    job().fill(["ab", "cd"])
    [file] = tmp_path.glob("*/*")
    whole = file.read_bytes()
    flips = (whole[:at] + bytes([byte ^ 1]) + whole[at + 1 :] for at, byte in enumerate(whole))
    for damaged in (*flips, *(whole[:end] for end in range(len(whole)))):
        for path in tmp_path.glob("*/*"):
            path.unlink()
        file.write_bytes(damaged)
        assert job().recall(["ab", "cd", "ac"]) == [b"AB", b"CD", b"AC"]
        asked.clear()
        job().fill(["ab", "cd"])
        assert not asked


def test_another_model_starts_afresh_and_frees_the_space(job, asked, tmp_path):
    job().fill(["a"])
    job("second").fill(["a"])
    assert asked == ["a", "a"]
    assert [path.name for path in tmp_path.iterdir()] == ["second"]
