"""What comes from a user's own files reaches neither git, nor a shared cache, nor a remote."""

import shutil
import subprocess
from pathlib import Path

import pytest
from dvc.repo import Repo
from ruamel.yaml import YAML

from azmat.errors import AzmatError
from azmat.files import write_json, write_text
from azmat.workspace import sharing
from azmat.workspace.params import FILE_KEYS, load_params, must_hold
from azmat.workspace.running import dvc_cache, shared_cache
from azmat.workspace.upkeep import create_workspace
from tests.conftest import ROOT

LISTS = ("data.own_train", "data.own_test", "data.corpus", "parser.own_parses")


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    list(create_workspace(tmp_path / "lab"))
    monkeypatch.chdir(tmp_path / "lab")


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


def tracked():
    git("add", "--all")
    return set(git("ls-files", "-z").split("\0"))


@pytest.mark.parametrize("key", [*FILE_KEYS, "composers.mine"])
def test_any_use_of_an_own_file_starts_a_hold(tmp_path, key):
    section, name = key.split(".")
    (tmp_path / "own").touch()
    params = {"files": {"own": "own"}, "data": {}}

    def held():
        YAML().dump(params, tmp_path / "params.yaml")
        return must_hold(load_params(tmp_path))

    assert not held()
    params.setdefault(section, {})[name] = ["own"] if key in LISTS else "own"
    assert held()
    params["data"]["share_own"] = True
    assert not held()


def test_own_files_are_committed_only_if_the_user_tracks_them(workspace):
    listed = ["corpus [1].text", "my parser/config.cfg", "sub/*.vec", "chosen.txt"]
    tables = ["ratings.csv", "tests/exam.xlsx", "chosen.csv", "EXPORT.CSV", "answers.tsv.gz"]
    tables += ["explained.html", "trained.azmat", "answers.txt", "sub/RECALLS.TXT", "pairs.json"]
    for name in (*listed, *tables, "notes.md", "sub/other.vec"):
        write_text(Path(name), "text")
    git("add", "--force", "chosen.txt", "chosen.csv")
    for name in listed * 2:
        sharing.keep_from_git(name.removesuffix("/config.cfg"))
    found = tracked()
    assert found & {*listed, *tables} == {"chosen.txt", "chosen.csv"}
    assert {"notes.md", "sub/other.vec", "params.yaml", "dvc.yaml"} <= found
    assert Path("sub/.gitignore").read_text() == "/\\*.vec\n"
    assert [sharing.git_carries(name) for name in ("chosen.txt", listed[0])] == [True, False]


def test_own_files_stay_out_of_a_repository_that_is_made_later(workspace):
    shutil.rmtree(".git")
    write_text(Path("corpus.text"), "text")
    sharing.keep_from_git("corpus.text")
    git("init")
    assert tracked() & {"corpus.text", "params.yaml"} == {"params.yaml"}


def test_an_upgrade_adds_the_patterns_and_holds_own_resources(workspace):
    Path(".gitignore").write_text("mine")
    Path("Snakefile").write_text("older")
    Path("params.yaml").write_text("files: {own: Snakefile}\nvectors: {U: own}\n")
    Path("ratings.csv").touch()
    list(create_workspace(Path()))
    assert Path(".gitignore").read_text().startswith("mine\n")
    assert "ratings.csv" not in tracked()
    assert "push_to: private" in sharing.SHARING.read_text()


def test_a_shared_cache_gets_no_private_work(workspace, tmp_path, monkeypatch):
    from dvc.cli import main

    monkeypatch.setattr(sharing, "dvc", lambda *arguments: main(list(arguments)))
    outs = ["public", {"secret": {"remote": "private"}}]
    YAML().dump({"stages": {"only": {"cmd": "true", "outs": outs}}}, Path("dvc.yaml"))
    write_text(Path("secret"), "secret")
    for text in ("earlier secret", "public"):
        write_text(Path("public/file"), text)
        assert main(["commit", "--force", "--quiet"]) == 0

    def held_in(folder):
        return {path.read_text() for path in folder.glob("files/md5/*/*") if not path.suffix}

    write_json(sharing.HOLD, {"hold": True})
    with pytest.raises(AzmatError, match=r"the lab could read.*share_own"):
        sharing.share_cache(tmp_path / "cache", None)
    sharing.check_cache_is_private()

    sharing.HOLD.unlink()
    sharing.share_cache(tmp_path / "cache", None)
    assert held_in(tmp_path / "cache") == {"public"}
    with pytest.raises(AzmatError, match="azmat share --leave-cache"):
        sharing.check_cache_is_private()

    Path(".dvc/cache").rename(".dvc/before")
    sharing.leave_cache()
    assert shared_cache() is None
    assert dvc_cache().samefile(".dvc/cache")
    assert held_in(dvc_cache()) == {"public"}


def test_the_checkouts_own_files_are_not_ignored():
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    assert git("-C", ROOT, "ls-files", "--cached", "--ignored", "--exclude-standard") == ""


def test_only_public_data_and_plans_are_pushed_during_a_hold(workspace):
    sharing.set_hold(True)
    with Repo(".") as repo:
        pushed = {out.def_path for out in repo.index.outs if out.remote != "private"}
    public = ("semeval", "sts3k", "sick", "structure", "wordnet")
    assert pushed == {"data/plans", "data/hold.json", *(f"data/raw/{name}" for name in public)}
