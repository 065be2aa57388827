"""The small stages around the real work: they watch files, write the plans and close the run."""

from typing import Any

from azmat.errors import AzmatError, tell
from azmat.experiment.stages import layout
from azmat.files import remove, write_json, write_text
from azmat.workspace import plan, sharing, watch
from azmat.workspace.params import hold_notice, load_params, must_hold
from azmat.workspace.recipes import make_plans
from azmat.workspace.running import check_cache, other_dvcs, unfinished_files
from azmat.workspace.upkeep import check_catalog


def run_find(name: str) -> None:
    """Say what to do about a missing file, on which DVC would stop with a bare error."""
    # Its output is in git only if the file is, so the stage runs in any clone that may lack it.
    params = load_params()
    if name in params["files"]:
        sharing.keep_from_git(params["files"][name])
    ignored = "" if sharing.git_carries(_watched(params)[name]) else "*\n"
    write_text(watch.FOUND / name / ".gitignore", f"# See the stage `find` in dvc.yaml.\n{ignored}")


def run_watch(name: str) -> None:
    """Pass an edit of a user's file on to `configure`."""
    path = _watched(load_params())[name]
    write_json(watch.WATCHED_FILES / f"{name}.json", plan.describe_file(path))


def _watched(params: dict[str, Any]) -> dict[str, str]:
    composers = {f"composers.{name}": path for name, path in params["composers"].items()}
    return {**params["files"], **composers}


def run_configure() -> None:
    check_catalog()
    params = load_params()
    plans = make_plans(params)
    for path in sorted(params["files"].values()):
        sharing.keep_from_git(path)
    if hold := must_hold(params):
        sharing.set_hold(True)
        sharing.check_cache_is_private()
        tell(hold_notice(params))
    sharing.remember_locked_results()
    plan.write_plans(plans)
    write_json(sharing.HOLD, {"hold": hold})

    plan.drop_unplanned_parts()
    plan.keep_only(watch.WATCHED_FILES, [f"{name}.json" for name in _watched(params)])
    plan.keep_only(watch.FOUND, _watched(params))
    watch.drop_broken_links()
    watch.watch_installation(plan.libraries_in(plans))
    watch.OUTDATED.unlink(missing_ok=True)

    # DVC takes its checksums after this stage, and would record a later edit as already planned.
    if load_params() != params or make_plans(params) != plans:
        raise AzmatError("the workspace changed while its plans were being written. Run again.")


def run_report() -> None:
    """Only now is no artifact left over from earlier data, so only now may a hold end."""
    check_cache()
    sharing.set_hold(hold := sharing.hold_is_planned())
    if not other_dvcs():
        for leftover in unfinished_files():
            remove(leftover)
    if hold:
        tell(hold_notice(load_params()))
    print(f"The report is {layout.REPORT / 'index.html'}")
