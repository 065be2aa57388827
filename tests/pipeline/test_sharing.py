"""One cache and one remote for a lab."""

import hashlib
import json
import os
import pwd
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.pipeline.driver import REFIT, Workspace, stages_run

OWN = "sentence1,sentence2,score\nThe patient refused treatment.,She said no to therapy.,4\n"


def md5(path):
    with path.open("rb") as file:
        return hashlib.file_digest(file, "md5").hexdigest()


def holds(store, path):
    digest = md5(path)
    return (store / "files/md5" / digest[:2] / digest[2:]).exists()


def test_own_sentences_are_watched_and_pushed_only_with_consent(clone, scratch):
    remote, pairs = scratch / "remote", clone / "data/parsed/pairs.parquet"
    clone.run("azmat", "share", "--remote", remote)
    (clone / "own.csv").write_text(OWN)
    clone.set({"files": {"own": "own.csv"}, "data.own_train": ["own"]})
    output = clone.run("dvc", "repro", "read_pairs")
    assert stages_run(output) == {"read_pairs"}
    assert "Your own files are in use (own.csv)" in output
    (clone / "notes.txt").write_text("Tracked by DVC, but no part of the pipeline.")
    clone.run("dvc", "add", "notes.txt")
    clone.append("own.csv", "He was discharged.,The weather is cold.,0\n")
    output = clone.run("snakemake", "--cores", "2", "read_pairs")
    assert stages_run(output) == {"read_pairs"}

    clone.run("dvc", "push", "--run-cache", "read_pairs", "download@semeval")
    assert holds(remote, next((clone / "data/raw/semeval").rglob("STS.input.*.txt")))
    assert not holds(remote, pairs)

    # Taking the file out again does not release what was made from it.
    clone.set({"data.own_train": []})
    clone.run("dvc", "repro", "configure")
    clone.run("dvc", "push", "--remote", "lab", "read_pairs")
    assert not holds(remote, pairs)

    clone.set({"data.own_train": ["own"], "data.share_own": True})
    clone.run("dvc", "repro", "configure")
    clone.run("dvc", "repro", "--single-item", "report")
    clone.run("dvc", "push", "read_pairs")
    assert holds(remote, pairs)


def test_own_files_stay_out_of_experiments_commits_and_a_shared_cache(scratch):
    Workspace(scratch).run("azmat", "init", "lab", "--preset", "sample")
    lab = Workspace(scratch / "lab")
    lab.commit()
    (lab / "vectors.txt").write_text("patient 1 0\n")
    lab.set({"files": {"own": "vectors.txt"}, "vectors.G": "own"})
    assert "own files are in use (vectors.txt)" in lab.run("dvc", "exp", "run", "configure")
    lab.commit()
    committed = lab.run("git", "rev-list", "--all", "--objects")
    assert "workflow/sharing.yaml" in committed
    assert "vectors.txt" not in committed

    assert "the lab could read" in lab.fail("azmat", "share", "--cache", scratch / "cache")
    # Set by hand, which changes no plan.
    lab.append(".dvc/config.local", f"[cache]\ndir = {scratch / 'cache'}\nshared = group\n")
    assert "azmat share --leave-cache" in lab.fail("dvc", "repro", "download_vectors")
    assert not (lab / "data/raw/vectors").exists()


@pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("setpriv"),
    reason="needs root and setpriv, to be two users",
)
@pytest.mark.slow
def test_two_users_run_at_once_on_one_cache(origin, scratch):
    cache, group = scratch / "cache", 61000
    cache.mkdir()
    users = [account.pw_uid for account in pwd.getpwall() if account.pw_uid][:2]
    os.chown(cache, users[0], group)
    members = []
    for user in users:
        member = origin.clone(scratch / str(user))
        home = scratch / f"home{user}"
        home.mkdir()
        member.run("chown", "-R", f"{user}:{user}", member.root, home)
        member.env |= {"HOME": str(home), "DVC_SITE_CACHE_DIR": str(home / "dvc")}
        member.env |= {"XDG_CACHE_HOME": str(home), "PYTHONDONTWRITEBYTECODE": "1"}
        # Each may read root's Python, wherever it lies, but write only as itself.
        member.prefix = (
            *("setpriv", f"--reuid={user}", f"--regid={user}", f"--groups={group}"),
            *("--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"),
            "--securebits=+no_setuid_fixup",
        )
        member.run("azmat", "share", "--cache", cache)
        assert "ERROR" not in member.run("dvc", "pull", "--run-cache")
        member.set({"svr.C": 0.01})
        members.append(member)

    with ThreadPoolExecutor() as pool:
        first, second = pool.map(Workspace.build, members, ["snakemake", "dvc"])
    assert first | second == REFIT
    assert members[0].predictions() == members[1].predictions()
    objects = [path for path in (cache / "files/md5").glob("*/*") if path.suffix != ".tmp"]
    assert {path.stat().st_gid for path in objects} == {group}
    assert all(md5(path) == path.parent.name + path.stem for path in objects)

    for member, expected in zip(members, [{"write_report"}, set()], strict=True):
        member.append("azmat/experiment/stages/write_report.py")
        assert member.build("dvc") == expected
        member.run("azmat", "share", "--remote", cache / "remote")
        assert "ERROR" not in member.run("dvc", "push", "--run-cache", "write_report")


@pytest.mark.slow
def test_experiments_sweeps_and_plots(clone):
    ran = stages_run(clone.run("dvc", "exp", "run", "--name", "low", "-S", "svr.C=0.001"))
    assert ran == REFIT
    clone.run("dvc", "plots", "show")
    page = (clone / "dvc_plots/index.html").read_text()
    assert all(word in page for word in ("held_out", "SUGA", "c_curve.csv"))

    clone.run("dvc", "exp", "run", "--queue", "-S", "svr.C=0.001,1.0")
    clone.run("dvc", "queue", "start")
    for _ in range(300):
        status = clone.run("dvc", "queue", "status")
        if "Queued" not in status and "Running" not in status:
            break
        time.sleep(3)
    assert status.count("Success") == 2, status

    baseline = json.loads(clone.run("sh", "-c", "dvc exp show --json 2>/dev/null"))[1]
    scores = {}
    for experiment in baseline["experiments"]:
        data = experiment["revs"][0]["data"]
        c = data["params"]["params.yaml"]["data"]["svr"]["C"]
        test = data["metrics"]["data/report/metrics.json"]["data"]["test"]
        scores.setdefault(c, set()).add(test["SUGA"]["weighted_mean"])
    assert [len(found) for found in scores.values()] == [1, 1]
    assert scores[0.001] != scores[1.0]
