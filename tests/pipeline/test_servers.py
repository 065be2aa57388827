"""A real S3-compatible server and a real Slurm, each on loopback."""

import getpass
import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest

from azmat.process import usable_cores
from tests.pipeline.driver import sample_checkout

pytestmark = pytest.mark.slow


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)} on PATH")


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


@contextmanager
def serving(command, log, env=None):
    with log.open("w") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output, env=env, cwd=log.parent)
        try:
            yield
        finally:
            server.kill()
            server.wait()


def wait_for(ready, log):
    for _ in range(60):
        if ready():
            return
        time.sleep(1)
    pytest.fail(log.read_text()[-4000:])


@needs("weed")
def test_push_and_pull_through_s3(origin, clone, scratch):
    import s3fs

    names = [
        f"{part}.port{grpc}"
        for part in ("s3", "master", "volume", "filer")
        for grpc in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    clone.env |= {"AWS_ACCESS_KEY_ID": "lab", "AWS_SECRET_ACCESS_KEY": "secret"}
    clone.env |= {"AWS_EC2_METADATA_DISABLED": "true", "AWS_DEFAULT_REGION": "us-east-1"}
    (scratch / "s3").mkdir()
    command = [
        "weed",
        "server",
        "-s3",
        f"-dir={scratch / 's3'}",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
    ]
    command += ["-master.volumeSizeLimitMB=512", "-volume.max=20", "-master.telemetry=false"]
    command += ["-s3.port.iceberg=0"]
    command += [f"-{name}={port}" for name, port in ports.items()]

    def make_bucket():
        try:
            s3fs.S3FileSystem(key="lab", secret="secret", endpoint_url=endpoint).mkdir("lab")
        except Exception:
            return False
        return True

    with serving(command, scratch / "weed.log", clone.env):
        wait_for(make_bucket, scratch / "weed.log")
        clone.run("azmat", "share", "--remote", "s3://lab/azmat", "--endpoint", endpoint)
        clone.run("dvc", "push", "--run-cache")
        clone.commit()
        mate = clone.clone(scratch / "mate")
        assert mate.run("dvc", "remote", "list").count("s3://lab/azmat") == 1
        mate.run("dvc", "pull", "--run-cache")
    mate.assert_up_to_date()
    assert mate.predictions() == origin.predictions()


SLURM_CONF = """\
ClusterName=lab
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/jobs.txt
MinJobAge=86400
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs={cores} RealMemory=12000
PartitionName=main Nodes={host} Default=YES MaxTime=INFINITE State=UP
"""


@needs("munged", "slurmctld", "slurmd", "sbatch")
@pytest.mark.skipif(os.geteuid() != 0, reason="slurmd needs root")
def test_the_sample_through_slurm(origin, scratch):
    folder, cores = scratch / "slurm", usable_cores()
    folder.mkdir()
    host = socket.gethostname().partition(".")[0]
    settings = {"host": host, "ports": free_ports(2), "user": getpass.getuser(), "cores": cores}
    (folder / "slurm.conf").write_text(SLURM_CONF.format(folder=folder, **settings))
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)
    workspace = sample_checkout(scratch / "cluster", origin.env["AZMAT_CACHE"])
    workspace.env["SLURM_CONF"] = str(folder / "slurm.conf")
    # Snakemake drops that variable before it calls srun, which would then ask DNS for a controller.
    srun = folder / "srun"
    srun.write_text(f'#!/bin/sh\nSLURM_CONF={folder}/slurm.conf exec {shutil.which("srun")} "$@"\n')
    srun.chmod(0o755)
    workspace.env["PATH"] = f"{folder}{os.pathsep}{workspace.env['PATH']}"
    munged = ["munged", "--foreground", "--force", f"--key-file={folder}/munge.key"]
    munged += [f"--{it}={folder}/munge.{it}" for it in ("socket", "pid-file", "seed-file")]

    with ExitStack() as servers:
        servers.enter_context(serving(munged, folder / "munged.log"))
        wait_for((folder / "munge.socket").exists, folder / "munged.log")
        for daemon in ("slurmctld", "slurmd"):
            servers.enter_context(serving([daemon, "-D"], folder / f"{daemon}.log", workspace.env))
        wait_for(lambda: "idle" in workspace.attempt("sinfo")[1], folder / "slurmd.log")
        submit = (
            *("snakemake", "report", "--profile", "workflow/profiles/slurm", "--cores", cores),
            *("--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"),
            *("--seconds-between-status-checks", "2"),
        )
        workspace.run(*submit)
        jobs = (folder / "jobs.txt").read_text()
        workspace.run(*submit, "-R", "write_report")
    assert "Running stage" in (workspace / "logs/write_report.log").read_text()
    # The downloads stay on the submitting host.
    planned = [path.name for path in (workspace / "data/plans").glob("*.json")]
    submitted = [name for name in planned if not re.match("download-|install-(?!in-use)", name)]
    assert jobs.count("JobState=COMPLETED") == len(submitted)
    assert workspace.predictions() == origin.predictions()
    workspace.assert_up_to_date()
