"""After a fault, the next run gives the same predictions or names the command that repairs it."""

import os
import random
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from tests.pipeline.driver import TOOLS, sample_checkout
from tests.pipeline.test_sharing import md5


def test_a_damaged_lock_file_or_cached_artifact(origin, clone):
    clone.run("dvc", "fetch", "--run-cache")
    lock = clone / "dvc.lock"
    lock.write_text(lock.read_text()[:3000] + "\n<<<<<<< HEAD\n\0")
    assert "Run `azmat repair`" in clone.fail(*TOOLS["snakemake"])
    assert "dvc.lock.damaged" in clone.run("azmat", "repair")
    assert clone.build("dvc") == set()

    # One flipped bit leaves the size and the permissions, which are all that DVC looks at.
    artifact = clone / "data/results/static/predictions.parquet"
    digest = md5(artifact)
    cached = clone / f".dvc/cache/files/md5/{digest[:2]}/{digest[2:]}"
    content = bytearray(cached.read_bytes())
    content[len(content) // 2] ^= 1
    cached.chmod(0o644)
    cached.write_bytes(content)
    cached.chmod(0o444)
    artifact.unlink()
    output = clone.fail(*TOOLS["snakemake"])
    assert "data/results/static/predictions.parquet is damaged. Run `azmat repair`" in output
    clone.run("azmat", "repair")
    assert clone.build("snakemake") <= {"fit@static", "write_report"}
    assert md5(artifact) == digest
    assert clone.predictions() == origin.predictions()


@pytest.mark.slow
def test_a_full_disk(origin, scratch):
    disk = scratch / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=3g", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True, check=False).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        workspace = origin.clone(disk / "clone")
        workspace.run("dvc", "pull")
        workspace.run("dvc", "status")
        for tool, room in (("snakemake", 400_000), ("dvc", 2_000_000)):
            # New code, so that the stages must compute and cache their results again.
            workspace.append("azmat/systems/replica/system.py")
            workspace.append("azmat/experiment/stages/write_report.py")
            filler = disk / "filler"
            shutil.rmtree(workspace / "data/models/replica")
            with filler.open("wb") as file:
                os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(disk).free - room)
            assert "no space left" in workspace.fail(*TOOLS[tool]).lower()
            filler.unlink()
            finish(workspace, tool)
            assert workspace.predictions() == origin.predictions()
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def finish(workspace, tool):
    status, output = workspace.attempt(*TOOLS[tool])
    if status:
        assert "`azmat repair`" in output, output[-4000:]
        workspace.run("azmat", "repair")
        workspace.build(tool)


def repair_after_kill(workspace, tool, output):
    if tool == "dvc" and "`azmat repair`" not in output:
        # DVC rewrites its lock in place, and stops at a cut one before any code of ours can run.
        assert "dvc.lock" in output.partition("\n")[0], output[-4000:]
        output = workspace.fail("snakemake", "--dry-run")
    assert "`azmat repair`" in output, output[-4000:]
    workspace.run("azmat", "repair")


@pytest.mark.slow
def test_kill_9_at_twenty_moments_across_the_stages(origin, scratch):
    """Each run resumes from the last kill, so any damage would carry into the final predictions."""
    workspace = sample_checkout(scratch / "killed", origin.env["AZMAT_CACHE"])
    chance, kills = random.Random(2015), 0
    while kills < 20:
        tool = chance.choice(list(TOOLS))
        process = workspace.start(*TOOLS[tool])
        starts, output = chance.choice([1, 2, 2, 3]), ""
        for line in process.stdout:
            output += line
            starts -= line.startswith("Running stage")
            if not starts:
                time.sleep(chance.uniform(0, 4))
                break
        else:
            process.wait()
        if process.poll() is None:
            children = psutil.Process(process.pid).children(recursive=True)
            for child in [*children, process]:
                with suppress(ProcessLookupError):
                    os.kill(child.pid, signal.SIGKILL)
            process.communicate()
            psutil.wait_procs(children, timeout=60)  # DVC takes an unreaped process for a live one.
            kills += 1
        elif process.returncode:
            repair_after_kill(workspace, tool, output + process.communicate()[0])
        else:
            assert workspace.predictions() == origin.predictions()
            for folder in ("data", ".dvc/cache"):
                shutil.rmtree(workspace / folder)
    finish(workspace, "snakemake")
    assert workspace.predictions() == origin.predictions()
    workspace.assert_up_to_date()
