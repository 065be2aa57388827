"""Plans must name all that a stage uses, and little else."""

import json
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from azmat.catalog import DATASETS, SYSTEMS
from azmat.experiment.stages import layout
from azmat.files import PACKAGE
from azmat.settings import default_params
from azmat.workspace import WORKFLOW_FORMAT
from azmat.workspace.params import load_params
from azmat.workspace.plan import Sources, drop_unplanned_parts, plan_path, write_plans
from azmat.workspace.recipes import make_plans, recipes
from tests.conftest import ROOT
from tests.pipeline.driver import copy_source


@pytest.fixture(scope="module")
def plans():
    return make_plans(default_params())


def using(plans, part, name):
    return {path.stem for path, plan in plans.items() if name in plan["code"][part]}


def test_each_plan_lists_the_modules_that_python_really_loads(plans):
    script = """
import importlib, json, sys
loaded = {}
for roots in sys.argv[1:]:
    for name in [name for name in sys.modules if name.startswith("azmat.")]:
        del sys.modules[name]
    for module in roots.split():
        importlib.import_module(module)
    loaded[roots] = [m.__file__ for name, m in sys.modules.items() if name.startswith("azmat.")]
print(json.dumps(loaded))
"""
    planned = {" ".join(plan["code"]["roots"]): plan["code"]["source"] for plan in plans.values()}
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", script, *planned]))
    for module, files in loaded.items():
        real = {file for file in files if Path(file).read_text().count("\n") > 1}
        assert real
        assert real <= {str(PACKAGE / name) for name in planned[module]}, module


def test_all_package_data_belongs_to_some_plan(plans):
    params = default_params()
    params["data"]["source"], params["parser"]["backend"] = "sample", "corenlp"
    both = (*plans.values(), *make_plans(params).values())
    planned = {name for plan in both for name in plan["code"]["source"]}
    data = {
        path.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*")
        if path.is_file() and path.suffix not in (".py", ".pyc", ".typed")
    }
    for_users = "cli/", "tasks/", "views/", "systems/pretrained/"
    assert {name for name in data - planned if not name.startswith(for_users)} == {
        # Each plan holds its own part of these.
        "catalog.yaml",
        "workspace/libraries.toml",
        "workspace/stages.toml",
    }


def test_code_and_libraries_reach_only_the_stages_that_use_them(plans):
    for path in (PACKAGE / "experiment/report").glob("[a-z]*.py"):
        assert using(plans, "source", f"experiment/report/{path.name}") == {"write_report"}
    assert using(plans, "libraries", "matplotlib") == {"write_report"}
    assert {"parse-0", "parse-1"} <= using(plans, "libraries", "spacy")
    assert using(plans, "libraries", "stanza") == set()
    assert using(plans, "source", "settings.py") == set()


def jobs_of(*systems):
    per_set = (f"{stage}-{{}}-{name}" for stage in ("features", "predict") for name in DATASETS)
    jobs = "features-{}", "fit-{}", *per_set
    return {job.format(system) for job in jobs for system in systems}


@pytest.mark.parametrize(
    ("file", "jobs"),
    [
        ("encoder_cosine.py", jobs_of("encoder-cosine")),
        ("additive/static.py", jobs_of("static")),
        ("additive/contextual.py", jobs_of("contextual", "entailment")),
        ("replica/svr.py", jobs_of("replica") | {"cross_validate", "study_regressor"}),
    ],
)
def test_a_systems_code_is_in_its_own_plans_and_the_reports_alone(plans, file, jobs):
    assert using(plans, "source", f"systems/{file}") == jobs | {"write_report"}


def test_a_models_code_reaches_only_the_systems_that_run_it(plans):
    assert not using(plans, "source", "vectors/encoder.py") & jobs_of("static", "replica")
    assert not using(plans, "source", "vectors/entailer.py") & jobs_of("contextual")


def test_a_test_set_adds_plans_and_changes_none_that_trains(plans, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("exam.csv").write_text("a,b,gold\n")
    params = default_params()
    params["files"], params["data"]["own_test"] = {"exam": "exam.csv"}, ["exam"]
    changed = {path.stem for path, plan in make_plans(params).items() if plan != plans.get(path)}
    assert changed == {
        *(
            "parse-own-exam",
            "encode-own-exam",
            "pool-own-exam",
            "study_phrases-own",
            "write_report",
        ),
        *(f"{stage}-{name}-own-exam" for stage in ("features", "predict") for name in SYSTEMS),
    }


@pytest.mark.parametrize(
    ("section", "change", "jobs"),
    [
        ("svr", {"C": 0.5}, {"cross_validate", "fit-replica"}),
        ("static", {"penalties": [1.0]}, {"fit-static"}),
        ("contextual", {"penalties": [1.0]}, {"fit-contextual"}),
        ("entailment", {"penalties": [1.0]}, {"fit-entailment"}),
    ],
)
def test_c_or_a_penalty_changes_only_the_plans_for_fitting(plans, section, change, jobs):
    params = default_params()
    params[section] |= change
    changed = {path.stem for path, plan in make_plans(params).items() if plan != plans[path]}
    assert changed == jobs | {"write_report"}


def test_dvc_yaml_and_the_recipes_agree(tmp_path, monkeypatch):
    from dvc.repo import Repo

    workspace = copy_source(tmp_path)
    (tmp_path / "x").touch()
    own = {"files": {"exam": "x"}, "composers": {"mine": "x"}, "data.own_test": ["exam"]}
    workspace.set(own)
    (tmp_path / "workflow/sharing.yaml").write_text("push_to: private\n")
    with Repo(str(tmp_path), config={"core": {"no_scm": True}}) as repo:
        stages = {"-".join(stage.cmd.split()[2:]): stage for stage in repo.index.stages}
    monkeypatch.chdir(tmp_path)
    jobs = recipes(load_params())
    assert stages.keys() - jobs.keys() == {
        "find-exam",
        "find-composers.mine",
        "watch-exam",
        "watch-composers.mine",
        "configure",
        "report",
    }
    for name in jobs:
        assert stages[name].deps[0].def_path == str(plan_path(name))
        if not name.startswith(("download", "install-wordnet")):
            assert {out.remote for out in stages[name].outs} == {"private"}, name
    assert f"--workflow-format {WORKFLOW_FORMAT} " in (ROOT / "workflow/stage").read_text()


def test_only_planned_shards_are_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_plans({plan_path("parse", "0"): {}})
    layout.TREES.mkdir(parents=True)
    for name in ("0.parquet", "1.parquet"):
        (layout.TREES / name).touch()
    drop_unplanned_parts()
    assert [path.name for path in layout.TREES.iterdir()] == ["0.parquet"]


def test_a_plug_ins_data_is_in_its_own_plans_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").touch()
    Path("weights.npy").write_text("0.2")
    params = default_params() | {"files": {"w": "weights.npy"}, "composers": {"mine": "mine.py"}}
    before = make_plans(params)
    Path("weights.npy").write_text("0.7")
    changed = {path.stem for path, plan in make_plans(params).items() if plan != before[path]}
    jobs = "fit_plugin-mine-{}", "pool-{}-mine"
    assert changed == {job.format(name) for job in jobs for name in ("training", *DATASETS)}


def test_a_library_that_only_a_plug_in_imports_is_in_its_plans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("import math\n\ndef compose(*_):\n    from git.util import Actor\n")
    plans = make_plans(default_params() | {"composers": {"mine": "mine.py"}})
    own = {path.stem for path in plans if "mine" in path.stem}
    [library] = metadata.packages_distributions()["git"]
    assert using(plans, "libraries", library) == own != set()


def test_a_folder_left_by_an_upgrade_does_not_hide_the_module_of_its_name(tmp_path, monkeypatch):
    monkeypatch.setattr("azmat.workspace.plan.PACKAGE", tmp_path)
    (tmp_path / "chunks/__pycache__").mkdir(parents=True)
    (tmp_path / "chunks.py").write_text("import numpy\n")
    code = Sources().describe("azmat.chunks")
    assert (list(code["source"]), list(code["libraries"])) == (["chunks.py"], ["numpy"])
