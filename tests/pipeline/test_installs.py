"""The package installed in a new environment, away from any checkout."""

import shutil
import sys

import pytest

from tests.pipeline.driver import TOOLS, Workspace, copy_source, sample_checkout

pytestmark = pytest.mark.slow


def new_environment(scratch):
    """A shell outside the checkout, with a new virtual environment first on PATH."""
    shell = Workspace(scratch)
    shell.run(sys.executable, "-m", "venv", "environment")
    shell.env["PATH"] = f"{scratch}/environment/bin:{shell.env['PATH'].partition(':')[2]}"
    return shell


def test_a_wheel_then_an_upgrade_from_a_git_url(origin, scratch):
    source, shell = sample_checkout(scratch / "source"), new_environment(scratch)
    shell.run("pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", source.root)
    wheel = next((scratch / "dist").glob("azmat-*.whl"))
    shell.run("pip", "install", "--quiet", "--constraint", source / "requirements.lock", wheel)
    assert (
        float(
            shell.run("azmat", "explain", "A cat.", "A cat.", "--json")
            .split('"score":')[1]
            .split(",")[0]
        )
        > 4.5
    )

    shell.env["AZMAT_CACHE"] = origin.env["AZMAT_CACHE"]
    shell.run("azmat", "init", "my lab", "--preset", "sample")
    lab = Workspace(scratch / "my lab", shell.env)
    lab.build("dvc")
    assert lab.predictions() == origin.predictions()
    lab.assert_up_to_date()

    for tool in TOOLS:
        source.append("azmat/experiment/stages/write_report.py")
        source.commit()
        upgrade = ("pip", "install", "--quiet", "--no-deps", "--force-reinstall")
        shell.run(*upgrade, f"git+{source.root.as_uri()}")
        assert lab.build(tool) == {"write_report"}
    lab.assert_up_to_date()

    shell.run("azmat", "init", "from git", "--preset", "sample")
    other = Workspace(scratch / "from git", shell.env)
    lab.run("azmat", "share", "--cache", scratch / "cache")
    other.run("azmat", "share", "--cache", scratch / "cache")
    assert other.build("snakemake") == set()
    assert other.predictions() == origin.predictions()


def test_make_report_in_an_archive_with_no_git_and_no_semeval(origin, scratch, tmp_path_factory):
    archive = copy_source(scratch / "an archive")
    shutil.copytree(
        origin.env["AZMAT_CACHE"],
        scratch / "downloads",
        ignore=shutil.ignore_patterns("semeval*", "glove*"),
    )
    archive.env |= {
        "AZMAT_CACHE": str(scratch / "downloads"),
        "AZMAT_MIRROR": str(scratch / "none"),
    }
    archive.env["PATH"] = archive.env["PATH"].partition(":")[2]
    archive.run("make", "setup", f"PYTHON={sys.executable}")
    # A proxy on a closed loopback port stands for a machine with no network.
    archive.env |= {"https_proxy": "http://127.0.0.1:9", "no_proxy": ""}

    output = archive.run("make", "report")
    assert "NOT the real report" in output
    assert not (archive / "data/report").exists()
    sample = Workspace(archive / "sample-workspace")
    assert sample.predictions() == origin.predictions()
    for tool in (("snakemake", "--cores", "1", "read_pairs"), ("dvc", "repro", "read_pairs")):
        assert "AZMAT_MIRROR" in archive.fail(f".venv/bin/{tool[0]}", *tool[1:])
