"""The commands' side of users' files: Parquet both ways, skipped rows, and protected outputs."""

import json

import pandas as pd
import pytest

PAIRS = [("A boy runs.", "A child is running."), ("It rains.", "Prices fell.")]


def test_parquet_is_scored_into_parquet(azmat, static, tmp_path):
    source, output = tmp_path / "in.parquet", tmp_path / "out.parquet"
    texts = [f"{a}\n{b}" for a, b in PAIRS * 2] + ["Only one."]
    pd.DataFrame({"PairID": range(5), "Text": texts}).to_parquet(source)
    azmat("score", source, "-o", output, "--explain", "--model", "static")
    scored = pd.read_parquet(output)
    assert scored[["PairID", "Text"]].equals(pd.read_parquet(source))
    assert list(scored["azmat_score"][:2]) == pytest.approx(static.score(PAIRS), abs=1e-3)
    assert pd.isna(scored["azmat_score"][4]) and "does not split" in scored["azmat_note"][4]


def test_a_matrix_in_parquet(azmat, static, tmp_path):
    source, output = tmp_path / "in.parquet", tmp_path / "out.parquet"
    pd.DataFrame({"id": ["a1", "a2"], "text": PAIRS[0]}).to_parquet(source)
    azmat("matrix", source, "-o", output, "--model", "static")
    matrix = pd.read_parquet(output).set_index("id")
    assert matrix.loc["a1", "a2"] == pytest.approx(static.score(PAIRS[:1])[0], abs=1e-3)


def test_train_skips_bad_rows_when_told_to(azmat, rated, table, tmp_path):
    path = table("a b gold", *rated[["a", "b", "gold"]][:20].to_numpy(), ["#NAME?", "x", 1])
    command = "train", path, "-o", tmp_path / "mine.azmat", "--json", "--system", "static"
    assert "--skip-bad-rows" in azmat(*command, status=1)
    summary = json.loads(azmat(*command, "--skip-bad-rows"))
    assert (summary["pairs"], summary["skipped"]) == (20, 1)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("score", "out.csv"),
        ("score", "out.html"),
        ("train", "out.azmat"),
        ("explain", "out.html"),
        ("matrix", "out.npy"),
        ("match", "out.csv"),
    ],
)
def test_no_command_replaces_a_write_protected_file(azmat, table, tmp_path, command, name):
    (output := tmp_path / name).write_text("kept")
    output.chmod(0o444)
    inputs = PAIRS[0] if command == "explain" else [table("a b", *PAIRS)]
    assert "write-protected" in azmat(command, *inputs, "-o", output, status=1)
    assert output.read_text() == "kept"
