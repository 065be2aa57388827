"""Signals, what a kill leaves, and a lab-mate who lacks a file. Only one test builds a report."""

import os
import shutil
import signal
import sys
from contextlib import suppress

import psutil
import pytest
from dvc.lock import make_lock

from azmat.datasets.sample import SAMPLE
from azmat.datasets.semeval import read_semeval
from tests.pipeline.driver import sample_checkout, stages_run, wait_until
from tests.pipeline.small_cache import make_small_cache

DVC, SNAKEMAKE = ("dvc", "repro", "read_pairs"), ("snakemake", "--cores", "2", "read_pairs")
STALL = """
from azmat.files import atomic
if __import__("os").environ.get("STALL") and "read_pairs" in __import__("sys").argv:
    with atomic(layout.PAIRS) as partial:
        partial.write_text("half")
        __import__("time").sleep(600)
"""


@pytest.fixture
def workspace(scratch):
    return sample_checkout(scratch / "a workspace")


def partial_files(workspace):
    return list(workspace.root.rglob("*.azmat-partial"))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def interrupt(workspace, command, send, number):
    """Signal a run while a stage is writing, and wait until all its processes are gone."""
    process = workspace.start("env", "STALL=1", *command)
    try:
        wait_until(lambda: list(workspace.root.glob("data/parsed/.pairs*")), 300)
        family = psutil.Process(process.pid).children(recursive=True)
        send(process.pid, number)
        wait_until(lambda: process.poll() is not None and not any(map(is_alive, family)), 60)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode
    assert "Traceback" not in process.communicate()[0]


def test_sigterm_to_dvc_stops_its_stage(workspace):
    workspace.append("azmat/experiment/stages/datasets.py", STALL)
    interrupt(workspace, DVC, os.kill, signal.SIGTERM)
    assert partial_files(workspace) == []


@pytest.mark.slow
def test_every_way_of_stopping_either_tool(workspace):
    workspace.append("azmat/experiment/stages/datasets.py", STALL)
    # Like fish and tcsh, this shell stays between DVC and the stage.
    shell = workspace.root.parent / "staysh"
    shell.write_text('#!/bin/sh\nexec sh -c "$2; exit"\n')
    shell.chmod(0o755)
    for command, send, number in (
        (("env", f"SHELL={shell}", *DVC), os.kill, signal.SIGHUP),
        (DVC, os.killpg, signal.SIGTERM),
        (SNAKEMAKE, os.kill, signal.SIGTERM),
        (SNAKEMAKE, os.kill, signal.SIGHUP),
        (SNAKEMAKE, os.kill, signal.SIGKILL),
        (SNAKEMAKE, os.killpg, signal.SIGTERM),
    ):
        interrupt(workspace, command, send, number)
        assert partial_files(workspace) == [], (command, send, number)
    interrupt(workspace, DVC, os.killpg, signal.SIGKILL)
    [left] = partial_files(workspace)
    wait_until(lambda: not psutil.pid_exists(int(left.name.split("-")[1])))
    assert stages_run(workspace.run(*DVC)) == {"read_pairs"}
    assert partial_files(workspace) == []


@pytest.mark.slow
def test_under_snakemake_a_kill_cannot_cut_dvc_lock(workspace):
    workspace.run("dvc", "repro", "configure")
    before = (workspace / "dvc.lock").read_text()
    killed_while_writing = """
import os
from ruamel.yaml import YAML
from azmat.workspace.steady_dvc import main
dump = YAML.dump
def cut_short(yaml, data, file):
    dump(yaml, {} if "stages" in data else data, file)
    if "stages" in data:
        os.kill(os.getpid(), 9)
YAML.dump = cut_short
main()
"""
    workspace.fail(sys.executable, "-c", killed_while_writing, "repro", "download@semeval")
    assert (workspace / "dvc.lock").read_text() == before
    assert len(partial_files(workspace)) == 1
    assert "read_pairs" in workspace.scheduled()
    assert partial_files(workspace) == []


@pytest.mark.slow
def test_a_hardlink_lock_that_outlived_its_holder_is_no_hang(workspace):
    workspace.run("dvc", "config", "core.hardlink_lock", "true")
    (folder := workspace / ".dvc/tmp").mkdir(exist_ok=True)
    (held := make_lock(str(folder / "lock"), tmp_dir=str(folder), hardlink_lock=True)).lock()
    assert "Run `azmat repair`" in workspace.fail(*SNAKEMAKE)
    assert "a killed run held" in workspace.run("azmat", "repair")
    assert not held.is_locked
    workspace.run("dvc", "repro", "configure")


@pytest.mark.slow
def test_edits_of_a_plug_in_and_its_data_reach_its_plans(workspace):
    plan = workspace / "data/plans/pool-training-mine.json"
    plugin, weights = workspace / "mine.py", workspace / "weights.txt"
    for path in (plugin, weights):
        path.write_text("0.2")
    workspace.run("git", "add", "--force", weights)
    workspace.set({"files": {"weights": "weights.txt"}, "composers": {"mine": "mine.py"}})
    workspace.run("dvc", "repro", "configure")
    workspace.commit()
    # Git carries both files, so a clone has no reason to look for them.
    clone = workspace.clone(workspace.root.parent / "clone")
    assert "up to date" in clone.run("dvc", "status", "find@weights", "find_composer@mine")

    plans = {plan.read_text()}
    weights.write_text("0.7")
    workspace.run("dvc", "repro", "configure")
    plans.add(plan.read_text())
    # DVC cannot see an edit that keeps the size and the time.
    times = plugin.stat()
    plugin.write_text("0.7")
    os.utime(plugin, ns=(times.st_atime_ns, times.st_mtime_ns))
    workspace.scheduled()
    assert len(plans | {plan.read_text()}) == 3


def use_own_pairs(workspace):
    (workspace / "inputs").mkdir()
    for split, pairs in read_semeval(SAMPLE).dropna().groupby("split"):
        pairs[["a", "b", "gold"]][::2].to_csv(workspace / f"inputs/{split}.csv", index=False)
    workspace.set({"files": {it: f"inputs/{it}.csv" for it in ("train", "test")}})
    workspace.set(
        {"data.train_domains": [], "data.own_train": ["train"], "data.own_test": ["test"]}
    )


@pytest.mark.slow
def test_a_lab_mate_is_told_which_files_to_put_where(workspace, scratch):
    use_own_pairs(workspace)
    workspace.set({"data.share_own": True})
    workspace.run("azmat", "share", "--remote", scratch / "remote")
    workspace.run(*DVC)
    workspace.commit()
    workspace.run("dvc", "push", "--with-deps", "read_pairs")
    clone = workspace.clone(scratch / "clone")
    clone.run("dvc", "pull", "--with-deps", "read_pairs")
    for command in (("dvc", "repro"), SNAKEMAKE):
        output = clone.fail(*command)
        assert all(f"Put it at {clone.root}/inputs/{it}.csv" in output for it in ("train", "test"))
        assert "Errno" not in output
    shutil.copytree(workspace / "inputs", clone / "inputs")
    assert stages_run(clone.run(*DVC)) == set()
    assert clone.run("git", "status", "--porcelain") == ""


@pytest.mark.slow
def test_a_run_on_own_data_says_what_is_private_and_calls_nothing_made_up(scratch):
    make_small_cache(scratch / "cache")
    ours = sample_checkout(scratch / "ours", scratch / "cache")
    use_own_pairs(ours)
    ending = ours.run("snakemake", "--cores", "2", "report").rpartition("Running stage")[2]
    assert all(it in ending for it in ("inputs/train.csv", "stay on this machine", "share_own"))
    assert "model-labelled sample" not in (ours / "data/report/index.html").read_text().lower()
    assert "sample" not in (ours / "data/report/tables/resources.csv").read_text()
