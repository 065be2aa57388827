"""The small stages around the real work: they watch files, write the plans and close the run."""

import sys
from typing import Any

from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.files import read_json, remove, write_json, write_text
from azmat.workspace import watch
from azmat.workspace.create import check_catalog
from azmat.workspace.dvc_command import other_dvcs
from azmat.workspace.integrity import check_cache
from azmat.workspace.leftovers import unfinished_files
from azmat.workspace.params import load_params
from azmat.workspace.planning import plan
from azmat.workspace.privacy import git_would_add, hold_notice, must_hold, set_hold
from azmat.workspace.sharing import remember_locked_results

HOLD = layout.DATA / "hold.json"


def find_file(name: str) -> None:
    """Say what to do about a missing file, on which DVC would stop with a bare error.

    The stage's output travels with git only if the file does, so it runs in any clone that may
    lack the file.
    """
    path = _watched(load_params())[name]
    ignored = "" if git_would_add(path) else "*\n"
    write_text(watch.FOUND / name / ".gitignore", f"# See the stage `find` in dvc.yaml.\n{ignored}")


def watch_file(name: str) -> None:
    """Pass an edit of a user's file on to `configure`."""
    path = _watched(load_params())[name]
    write_json(watch.WATCHED_FILES / f"{name}.json", plan.describe_file(path))


def _watched(params: dict[str, Any]) -> dict[str, str]:
    composers = {f"composers.{name}": path for name, path in params["composers"].items()}
    return {**params["files"], **composers}


def configure() -> None:
    check_catalog()
    params = load_params()
    plans = plan.make_plans(params)
    if must_hold(params):
        set_hold(True)
        print(hold_notice(params), file=sys.stderr)
    remember_locked_results()
    plan.write_plans(plans)
    write_json(HOLD, {"hold": must_hold(params)})

    plan.drop_unplanned_parts()
    plan.keep_only(watch.WATCHED_FILES, [f"{name}.json" for name in _watched(params)])
    plan.keep_only(watch.FOUND, _watched(params))
    watch.drop_broken_links()
    watch.watch_installation(plan.libraries_in(plans))
    watch.mark_current()

    # DVC takes its checksums after this stage, and would record a later edit as already planned.
    if load_params() != params or plan.make_plans(params) != plans:
        raise AzmatError(f"the workspace changed while {plan.PLANS} was being written. Run again.")


def finish() -> None:
    """Only now is no artifact left over from earlier data, so only now may a hold end."""
    check_cache()
    set_hold(hold := read_json(HOLD)["hold"])
    if not other_dvcs():
        for leftover in unfinished_files():
            remove(leftover)
    if hold:
        print(hold_notice(load_params()), file=sys.stderr)
    print(f"The report is {layout.REPORT / 'index.html'}")
