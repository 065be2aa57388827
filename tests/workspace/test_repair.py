"""What a kill leaves, planted, and `azmat repair`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from dvc.lock import make_lock
from dvc.rwlock import rwlock

from azmat.errors import AzmatError
from azmat.files import partial_beside
from azmat.workspace.running import RWLOCK
from azmat.workspace.upkeep import repair
from tests.conftest import ROOT


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("workflow/stage", "params.yaml", ".dvc/config"):
        plant(name, (ROOT / name).read_text())
    for folder in (".git", ".dvc/tmp"):
        Path(folder).mkdir()


def plant(name, text=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return Path(name)


def claim_artifact(hardlink=False):
    from dvc.fs import localfs

    with rwlock(".dvc/tmp", localfs, "dvc repro", [], ["data/x"], hardlink):
        pass


def test_a_sound_workspace_is_left_alone():
    claim_artifact()
    with make_lock(".dvc/tmp/lock"):
        pass
    assert list(repair()) == []


def test_hardlink_locks_of_a_killed_run_are_freed():
    def lock(name):
        return make_lock(f".dvc/tmp/{name}", tmp_dir=".dvc/tmp", hardlink_lock=True)

    held = [lock("lock"), lock("rwlock.lock")]
    for each in held:
        each.lock()
    assert len(list(repair())) == 4  # each with its claim
    with lock("lock"):
        claim_artifact(hardlink=True)


@pytest.mark.parametrize("cut", [None, 20, 0])
def test_a_claim_from_another_host_is_dropped_though_its_number_is_alive_here(cut):
    claims = {"write": {"data/x": {"pid": os.getppid(), "cmd": "dvc repro"}}}
    plant(RWLOCK, json.dumps(claims)[:cut])
    with pytest.raises(Exception, match=r"is busy|corrupted"):
        claim_artifact()
    assert "rwlock" in next(repair())
    claim_artifact()


def test_unfinished_files_go_and_others_stay():
    unfinished = [
        plant(name)
        for name in (
            "data/sets/.x.0a1b2c3d.azmat-partial/pairs.parquet",
            "data/sets/x/.Kq3_-abcdefghijklmnopq.tmp",
            ".dvc/cache/files/md5/0a/.Kq3_-abcdefghijklmnopq.tmp",
            ".dvc.lock.0a1b2c3d.azmat-partial",
        )
    ]
    kept = [plant(name) for name in ("data/notes.tmp", "inputs/.Kq3_-abcdefghijklmnopq.tmp")]
    kept.append(plant(partial_beside(Path("data/models/mine.azmat"))))
    assert len(list(repair())) == 4
    assert [path for path in (*unfinished, *kept) if path.exists()] == kept


@pytest.mark.parametrize("text", ["", "schema: '2.0'\nstages:\n  a:\n    cm", "a: 2015-13-45"])
def test_a_cut_lock_file_is_set_aside(text):
    plant("dvc.lock", text)
    assert "dvc.lock.damaged" in next(repair())
    assert Path("dvc.lock.damaged").read_text() == text


def test_nothing_is_taken_from_a_dvc_that_is_running():
    partial = plant("data/.x.0a1b2c3d.azmat-partial")
    waiting = [sys.executable, plant("bin/dvc", "print(flush=True); input()")]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        with pytest.raises(AzmatError, match=f"process {process.pid}"):
            list(repair())
        process.communicate(b"\n")
    assert partial.exists()
