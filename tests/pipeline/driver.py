"""Drive the real snakemake, dvc and git in a throwaway workspace."""

import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from ruamel.yaml import YAML

from azmat.settings import Params
from tests.conftest import ROOT

# Each data set costs a dozen processes, so these checkouts declare one. The upgrade test has all.
DATASETS = ("semeval",)
TOOLS = {"snakemake": ("snakemake", "--cores", "8", "report"), "dvc": ("dvc", "repro")}
BOOKKEEPING = ("find", "find_composer", "watch", "watch_composer", "configure", "report")


def predicting(system):
    return {f"predict@{system}-{name}" for name in DATASETS}


def system_stages(system):
    tests = {f"features_set@{system}-{name}" for name in DATASETS}
    return {f"features@{system}", f"fit@{system}", *tests, *predicting(system)}


def plugin_stages(plugin, datasets=DATASETS):
    per_set = (
        f"{stage}{name}"
        for name in datasets
        for stage in (f"fit_plugin@{plugin}-", f"pool_plugin@{plugin}-", "study_phrases@")
    )
    training = (f"{stage}_plugin_training@{plugin}" for stage in ("fit", "pool"))
    return {*training, *per_set, "study_phrases_own", "write_report"}


def rules(stages):
    """Snakemake's names for some of DVC's stages."""
    return {re.sub("[@-]", "_", stage) for stage in stages}


REFIT = {
    "cross_validate",
    "fit@replica",
    *predicting("replica"),
    "study_conclusions",
    "write_report",
}


def environment():
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "PYTHONPATH"))}
    people = {f"GIT_{role}_NAME": "Test" for role in ("AUTHOR", "COMMITTER")}
    people |= {f"GIT_{role}_EMAIL": "test@example.org" for role in ("AUTHOR", "COMMITTER")}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {**inherited, **people, "PATH": path}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def stages_run(output):
    """The stages that did real work: neither skipped nor restored from the cache."""
    names = re.findall(r"Running stage '([^']+)'", output)
    return {name for name in names if name.partition("@")[0] not in BOOKKEEPING}


@dataclass
class Workspace:
    root: Path
    env: dict = field(default_factory=environment)
    prefix: tuple = ()

    def __truediv__(self, name):
        return self.root / name

    def start(self, *command):
        return subprocess.Popen(
            [*self.prefix, *map(str, command)],
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def attempt(self, *command):
        process = self.start(*command)
        try:
            output, _ = process.communicate(timeout=1800)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, 9)
            raise
        return process.returncode, output

    def run(self, *command):
        status, output = self.attempt(*command)
        assert status == 0, output[-6000:]
        return output

    def fail(self, *command):
        status, output = self.attempt(*command)
        assert status != 0, output[-6000:]
        assert "Traceback" not in output, output[-6000:]
        return output

    def build(self, tool):
        return stages_run(self.run(*TOOLS[tool]))

    def scheduled(self, *flags):
        """The rules that Snakemake would run."""
        output = self.run("snakemake", "--dry-run", "report", *flags)
        return set(re.findall(r"(?m)^(?:local)?rule (\w+):", output)) - {"report"}

    def assert_up_to_date(self):
        assert "Data and pipelines are up to date" in self.run("dvc", "status")
        assert "Nothing to be done" in self.run(*TOOLS["snakemake"])

    def set(self, changes):
        yaml = YAML()
        params = yaml.load(self / "params.yaml")
        for key, value in changes.items():
            section, _, name = key.rpartition(".")
            (params[section] if section else params)[name] = value
        yaml.dump(params, self / "params.yaml")

    def append(self, name, text="\n# edited\n"):
        with (self / name).open("a") as file:
            file.write(text)

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", "Results")

    def clone(self, folder):
        self.run("git", "clone", "--quiet", ".", folder)
        return Workspace(folder, dict(self.env))

    def predictions(self):
        folder = self / "data/report/predictions"
        found = {str(f.relative_to(folder)): f.read_text() for f in folder.glob("*/*.txt")}
        assert found
        return found


def copy_source(folder):
    """This checkout's files with default parameters, as in a source archive."""
    folder.mkdir(parents=True, exist_ok=True)
    local = shutil.ignore_patterns(
        "__pycache__", "cache", "tmp", "private", "config.local", "watch", "found"
    )
    for name in ("azmat", "workflow", "profiles", "scripts", ".dvc"):
        shutil.copytree(ROOT / name, folder / name, ignore=local)
    (folder / "workflow/watch").mkdir()
    for name in (
        *("Snakefile", "dvc.yaml", ".gitignore", ".dvcignore", "workflow/watch/.gitignore"),
        *("Makefile", "pyproject.toml", "requirements.lock", "README.md", "LICENSE"),
    ):
        shutil.copy(ROOT / name, folder / name)
    (folder / "workflow/sharing.yaml").write_text('push_to: ""\n')
    YAML().dump(Params().model_dump(), folder / "params.yaml")
    return Workspace(folder)


def sample_checkout(folder, cache=None):
    workspace = copy_source(folder)
    workspace.env |= {"AZMAT_CACHE": str(cache)} if cache else {}
    workspace.set({"preset": "sample"})
    catalog = workspace / "azmat/catalog.yaml"
    declared = catalog.read_text().partition("\ndatasets:\n")[0]
    catalog.write_text(f"{declared}\ndatasets:\n  semeval: azmat.datasets.semeval\n")
    workspace.run("git", "init", "--quiet")
    workspace.commit()
    return workspace
