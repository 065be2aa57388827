"""Plans must name all that a stage uses, and little else."""

import json
import subprocess
import sys

import pytest
from ruamel.yaml import YAML

from azmat.experiment.stages import layout
from azmat.settings import default_params
from azmat.workspace.planning.plan import drop_unplanned_parts, make_plans, plan_path, write_plans
from azmat.workspace.planning.recipes import RECIPES, WORKFLOW_FORMAT
from azmat.workspace.planning.sources import PACKAGE
from tests.conftest import ROOT


@pytest.fixture(scope="module")
def plans():
    return make_plans(default_params())


def using(plans, part, name):
    return {path.stem for path, plan in plans.items() if name in plan["code"][part]}


def test_each_plan_lists_the_modules_that_python_really_loads(plans):
    script = """
import importlib, json, sys
loaded = {}
for module in sys.argv[1:]:
    for name in [name for name in sys.modules if name.startswith("azmat.")]:
        del sys.modules[name]
    importlib.import_module(module)
    loaded[module] = [m.__file__ for name, m in sys.modules.items() if name.startswith("azmat.")]
print(json.dumps(loaded))
"""
    planned = {plan["code"]["module"]: plan["code"]["source"] for plan in plans.values()}
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", script, *planned]))
    for module, files in loaded.items():
        real = {file for file in files if not file.endswith("__init__.py")}
        assert real
        assert real <= {str(PACKAGE / name) for name in planned[module]}, module


def test_packages_hold_no_code_that_a_plan_would_miss():
    for path in PACKAGE.glob("*/**/__init__.py"):
        assert len(path.read_text().strip().splitlines()) <= 1, path


def test_all_package_data_belongs_to_some_plan(plans):
    planned = {name for plan in plans.values() for name in plan["code"]["source"]}
    data = {
        path.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*")
        if path.is_file() and path.suffix not in (".py", ".pyc", ".typed")
    }
    assert {name for name in data - planned if not name.startswith("scoring/")} == set()


def test_code_and_libraries_reach_only_the_stages_that_use_them(plans):
    for path in (PACKAGE / "report").glob("[a-z]*.py"):
        assert using(plans, "source", f"report/{path.name}") <= {"write_report"}
    assert using(plans, "libraries", "matplotlib") == {"write_report"}
    assert {"parse-0", "parse-1"} <= using(plans, "libraries", "spacy")
    assert using(plans, "libraries", "stanza") == set()
    assert using(plans, "source", "models/svr.py") <= {
        *("cross_validate", "fit_and_test", "study_regressor", "write_report")
    }


def test_changing_c_changes_only_the_plans_for_fitting_and_the_report(plans):
    params = default_params()
    params["svr"]["C"] = 0.5
    changed = {path.stem for path, plan in make_plans(params).items() if plan != plans[path]}
    assert changed == {"cross_validate", "fit_and_test", "write_report"}


def test_dvc_yaml_and_the_recipes_agree():
    stages = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
    assert set(stages) - set(RECIPES) == {"watch", "watch_composer", "configure", "report"}
    for name in RECIPES:
        stage = stages[name].get("do", stages[name])
        _, _, command, *item = stage["cmd"].split()
        assert (command, stage["deps"][0]) == (name, str(plan_path(name, *item)))
        for out in stage["outs"]:
            if not name.startswith("download"):
                assert list(out.values()) == [{"remote": "${push_to}"}], name
    assert f"--workflow-format {WORKFLOW_FORMAT} " in (ROOT / "workflow/stage").read_text()


def test_only_planned_shards_are_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_plans({plan_path("parse", "0"): {}})
    layout.TREES.mkdir(parents=True)
    for name in ("0.parquet", "1.parquet"):
        (layout.TREES / name).touch()
    drop_unplanned_parts()
    assert [path.name for path in layout.TREES.iterdir()] == ["0.parquet"]
