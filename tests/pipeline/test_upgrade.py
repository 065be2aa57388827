"""What a user of an earlier release meets after upgrading, and what a wheel carries."""

import json
import site
import sys
import tarfile

import pandas as pd

from azmat.catalog import DATASETS
from tests.conftest import ROOT
from tests.pipeline.driver import REFIT, TOOLS, Workspace, copy_source, plugin_stages, rules


def unpacked(release, scratch):
    with tarfile.open(ROOT / "tests/released" / release / "workspace.tar.gz") as archive:
        archive.extractall(scratch / "old", filter="data")
    old = Workspace(scratch / "old")
    (old / "workflow/package").symlink_to(ROOT / "azmat")
    old.run("git", "init", "--quiet")
    return old


def upgraded(release, scratch):
    old = unpacked(release, scratch)
    for tool in TOOLS.values():
        assert "Run `azmat init .`" in old.fail(*tool)
    assert "Updated dvc.yaml; the old one is dvc.yaml.old1" in old.run("azmat", "init", ".")
    return old


def planned_c(workspace):
    return json.loads((workspace / "data/plans/fit-replica.json").read_text())["params"]["svr"]["C"]


def test_a_workspace_of_the_first_release_keeps_its_parameters_and_plug_in(origin, scratch):
    """Commit ae60c6d made it. It has svr.C = 0.25, the plug-in `mine`, and no data.own_test."""
    old = upgraded("0.1.0", scratch)
    old.env = dict(origin.env)
    assert "# Seeds the folds" in (old / "params.yaml").read_text()
    # It keeps its encoder in 32 bits, until it takes the changelog's step.
    assert "encoder: all-MiniLM-L6-v2\n" in (old / "params.yaml").read_text()
    old.set({"data.benchmarks": [], "contextual.encoder": "all-MiniLM-L6-v2-int8"})
    # A lab-mate's results, so that only what the edits reach is computed here.
    old.run("cp", "--recursive", "--link", origin / ".dvc/cache", ".dvc/")
    ran = {it for it in old.build("dvc") if not it.endswith(tuple(DATASETS.keys() - {"semeval"}))}
    assert ran == REFIT | plugin_stages("mine")
    assert planned_c(old) == 0.25
    arms = pd.read_parquet(old / "data/results/phrases/semeval/predictions.parquet")
    assert "mine/phrases" in set(arms["system"])
    ours, theirs = old.predictions(), origin.predictions()
    changed = {name.partition("/")[0] for name in theirs if ours[name] != theirs[name]}
    assert "SUGA" in changed
    assert "static" not in changed
    old.assert_up_to_date()


def test_a_wheel_scores_and_makes_a_workspace_outside_the_checkout(scratch):
    source, shell = copy_source(scratch / "source"), Workspace(scratch)
    shell.run("pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", source.root)
    shell.run(sys.executable, "-m", "venv", "--without-pip", "environment")
    python = scratch / "environment/bin/python"
    shell.run("pip", "--python", python, "install", "--no-deps", *scratch.glob("dist/*.whl"))
    # The dependencies are borrowed. The checkout's own .pth file is not read through this one.
    [packages] = scratch.glob("environment/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(site.getsitepackages()[0])
    assert str(packages) in shell.run(python, "-c", "import azmat; print(azmat.__file__)")

    (scratch / "pairs.csv").write_text("a,b\nA dog runs.,A dog runs.\nA dog runs.,Prices fell.\n")
    for model, top in (("static", 5), ("encoder-cosine", 1)):
        shell.run("environment/bin/azmat", "score", "pairs.csv", "-o", "out.csv", "--model", model)
        same, unrelated = pd.read_csv(scratch / "out.csv")["azmat_score"] / top
        assert unrelated < 0.3 < 0.999 < same
    shell.run("environment/bin/azmat", "init", "lab")
    lab = Workspace(scratch / "lab", {**shell.env, "PATH": f"{python.parent}:{shell.env['PATH']}"})
    assert "fit_static" in lab.run(python, "-m", "snakemake", "--dry-run", "report")


def test_a_workspace_of_the_second_release_keeps_its_parameters_and_plug_in(scratch):
    """Release 0.2.0 made it. It has svr.C = 0.25, and the plug-in `mixture`, with a fit step."""
    old = upgraded("0.2.0", scratch)
    assert rules(plugin_stages("mixture")) <= old.scheduled()
    assert planned_c(old) == 0.25


def test_a_workspace_of_the_third_release_keeps_its_parameters_and_plug_in(scratch):
    """Release 0.3.0 made it, with the same edits. It is of today's format, and runs as it is."""
    old = unpacked("0.3.0", scratch)
    assert rules(plugin_stages("mixture")) <= old.scheduled()
    assert planned_c(old) == 0.25
