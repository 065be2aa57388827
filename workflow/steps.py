"""DVC's stage graph, and its verdict on what is stale, as steps.

This is the only module that uses DVC's graph, an internal; pyproject.toml pins DVC for its sake.
"""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from azmat.errors import AzmatError
from azmat.files import write_text
from azmat.process import usable_cores
from azmat.workspace import watch
from azmat.workspace.params import PARAMS, add_keys_for_dvc, load_params, named_preset, set_preset
from azmat.workspace.plan import libraries_in, outdated_plans
from azmat.workspace.recipes import Recipe, make_plans, recipes
from azmat.workspace.running import DVC, dvc
from azmat.workspace.upkeep import adapt_to_git, check_catalog

STATE = Path(".snakemake/azmat")
# Run before Snakemake schedules anything, since they decide which other stages are stale.
PLANNING = ("find", "find_composer", "watch", "watch_composer", "configure")
LAST = Recipe(("report",), mem_mb=500, network=True)


@dataclass
class Step:
    name: str
    description: str
    stage: str
    inputs: list[str]
    outputs: list[str]
    upstream: list[str]  # The names and outputs of all steps before it.
    stale: bool
    threads: int
    mem_mb: int
    minutes: int
    local: bool
    priority: int
    forced: bool = False

    @property
    def trigger(self) -> str:
        return str(STATE / f"{self.name}.stale")

    @property
    def idle(self) -> bool:
        """The last stage has no outputs by which Snakemake could tell that it is done."""
        return not self.outputs and not self.stale

    @property
    def real_cores(self) -> int:
        return min(self.threads, usable_cores())

    def is_forced(self, workflow: Any) -> bool:
        return self.forced or _is_asked(workflow, [self.name, *self.outputs])

    def is_due(self, workflow: Any) -> bool:
        return self.stale or _is_asked(workflow, self.upstream)

    def command(self, workflow: Any) -> str:
        force = ["--force"] if self.is_forced(workflow) else []
        return shlex.join([*DVC, "--wait-for-lock", "repro", "--single-item", *force, self.stage])


def _ask_dvc(wait: bool) -> tuple[set[str], Any]:
    """The changed stages, and the graph, whose edges point from a stage to those it depends on."""
    from dvc import rwlock
    from dvc.repo import Repo, lock_repo

    if not wait:  # No other DVC runs, so no artifact need be locked, one by one, to be looked at.
        rwlock.rwlock = lambda *_: nullcontext()
    # Under one lock, both come from one reading of dvc.yaml and dvc.lock.
    with Repo(".", _wait_for_lock=wait) as repo, lock_repo(repo):
        return set(repo.status()), repo.index.graph


def write_params(preset: str | None) -> None:
    """Only once jobs are about to run: a dry run or a drawing leaves params.yaml as it is."""
    before = PARAMS.read_bytes()
    if preset is not None:
        set_preset(Path(), preset)
    for done in add_keys_for_dvc():
        print(done, file=sys.stderr)
    if PARAMS.read_bytes() != before:
        sys.stderr.write(dvc("repro", "configure"))


@contextmanager
def _keys_for_dvc() -> Iterator[bool]:
    """DVC cannot read its graph without them. Says whether params.yaml lacked any."""
    before = PARAMS.read_bytes()
    lacking = bool(list(add_keys_for_dvc()))
    try:
        yield lacking
    finally:
        if lacking:
            write_text(PARAMS, before.decode())


def _find_changes(params: dict[str, Any], wait: bool) -> tuple[set[str], Any]:
    """The stages whose own inputs or outputs have changed, and the graph."""
    plans = make_plans(params)
    adapt_to_git()
    watch.drop_broken_links()
    outdated = outdated_plans(plans)
    with _keys_for_dvc() as lacking:
        if lacking or params["preset"] != named_preset():  # The plans must wait for params.yaml.
            changed, graph = _ask_dvc(wait)
            changed |= {"report", *(stage.name for stage in graph if _job_name(stage) in outdated)}
        else:
            if outdated:
                watch.mark_outdated()
            changed, graph = _ask_dvc(wait)
            if any(name.partition("@")[0] in PLANNING for name in changed):
                sys.stderr.write(dvc("repro", "configure"))
                changed, graph = _ask_dvc(wait)
    watch.watch_installation(libraries_in(plans))
    return changed, graph


def read_steps(preset: str | None, wait: bool) -> list[Step]:
    import networkx
    from dvc.exceptions import DvcException

    check_catalog()
    jobs = recipes(params := load_params(preset=preset))
    try:
        changed, graph = _find_changes(params, wait)
    except DvcException as error:
        cause = str(error).rstrip(".")
        raise AzmatError(f"DVC could not go on: {cause}. Run `azmat repair`.") from None

    # `dvc add` makes stages too, with no command.
    work = graph.subgraph(s for s in graph if s.cmd and s.name.partition("@")[0] not in PLANNING)
    steps, half = [], max(1, usable_cores() // 2)
    for stage in work:
        recipe = jobs.get(_job_name(stage), LAST)
        before = networkx.descendants(work, stage)
        steps.append(
            Step(
                name=_rule_name(stage),
                description=stage.desc or "",
                stage=stage.name,
                inputs=sorted(out.def_path for up in work.successors(stage) for out in up.outs),
                outputs=[out.def_path for out in stage.outs],
                upstream=[_rule_name(up) for up in before]
                + [out.def_path for up in before for out in up.outs],
                stale=any(up.name in changed for up in (stage, *before)),
                threads=min(recipe.threads, half) if recipe.half_machine else recipe.threads,
                mem_mb=recipe.mem_mb,
                minutes=recipe.minutes,
                local=recipe.network,
                # Start first what may refuse a user's file, then what the most stages wait for.
                priority=len(
                    work if "parse_own" in stage.name else networkx.ancestors(work, stage)
                ),
            )
        )
    if len({step.name for step in steps}) < len(steps):
        raise AzmatError("two composers and test sets join to one stage name; rename one of them")
    return steps


def _is_asked(workflow: Any, targets: list[str]) -> bool:
    """Whether -F, -R or -f forces one of these rules or files."""
    asked = workflow.dag_settings
    # Every cluster job is started with -f.
    if not asked or not workflow.is_main_process:
        return False
    named = {*asked.forcerun, *(asked.targets if asked.forcetargets else ())}
    return asked.forceall or not set(map(str, named)).isdisjoint(targets)


def _job_name(stage: Any) -> str:
    return "-".join(str(stage.cmd).split()[2:])


def _rule_name(stage: Any) -> str:
    return stage.name.replace("@", "_").replace("-", "_")
