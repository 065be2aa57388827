"""The small stages around the real work: they watch files, write the plans and close the run."""

import sys
from collections.abc import Callable
from typing import Any

from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.files import remove, write_json, write_text
from azmat.workspace import privacy, watch
from azmat.workspace.create import check_catalog
from azmat.workspace.integrity import check_cache
from azmat.workspace.params import load_params
from azmat.workspace.planning import plan
from azmat.workspace.planning.recipes import make_plans
from azmat.workspace.running import other_dvcs, unfinished_files
from azmat.workspace.sharing import remember_locked_results


def find_file(name: str) -> None:
    """Say what to do about a missing file, on which DVC would stop with a bare error.

    The stage's output travels with git only if the file does, so it runs in any clone that may
    lack the file.
    """
    params = load_params()
    if name in params["files"]:
        privacy.keep_from_git(params["files"][name])
    ignored = "" if privacy.git_carries(_watched(params)[name]) else "*\n"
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
    plans = make_plans(params)
    for path in sorted(params["files"].values()):
        privacy.keep_from_git(path)
    if hold := privacy.must_hold(params):
        privacy.set_hold(True)
        privacy.check_cache_is_private()
        print(privacy.hold_notice(params), file=sys.stderr)
    remember_locked_results()
    plan.write_plans(plans)
    write_json(privacy.HOLD, {"hold": hold})

    plan.drop_unplanned_parts()
    plan.keep_only(watch.WATCHED_FILES, [f"{name}.json" for name in _watched(params)])
    plan.keep_only(watch.FOUND, _watched(params))
    watch.drop_broken_links()
    watch.watch_installation(plan.libraries_in(plans))
    watch.mark_current()

    # DVC takes its checksums after this stage, and would record a later edit as already planned.
    if load_params() != params or make_plans(params) != plans:
        raise AzmatError(
            f"the workspace changed while {layout.PLANS} was being written. Run again."
        )


def finish() -> None:
    """Only now is no artifact left over from earlier data, so only now may a hold end."""
    check_cache()
    privacy.set_hold(hold := privacy.hold_is_planned())
    if not other_dvcs():
        for leftover in unfinished_files():
            remove(leftover)
    if hold:
        print(privacy.hold_notice(load_params()), file=sys.stderr)
    print(f"The report is {layout.REPORT / 'index.html'}")


STAGES: dict[str, Callable[..., None]] = {
    "find": find_file,
    "watch": watch_file,
    "configure": configure,
    "report": finish,
}
