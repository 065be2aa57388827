"""Turn DVC's stage graph, and its verdict on what is stale, into steps for Snakemake.

This is the only module that uses DVC's graph, an internal; pyproject.toml pins DVC for its sake.
"""

import gc
import json
import os
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from azmat.errors import AzmatError
from azmat.files import write_text
from azmat.workspace import watch
from azmat.workspace.create import adapt_to_git
from azmat.workspace.dvc_command import DVC, dvc
from azmat.workspace.exclusive import claim_workspace
from azmat.workspace.integrity import check_cache
from azmat.workspace.params import load_params, set_preset
from azmat.workspace.planning.plan import libraries_in, make_plans, plans_are_current
from azmat.workspace.planning.recipes import RECIPES, Recipe
from azmat.workspace.planning.runner import usable_cores

STATE = Path(".snakemake/azmat")
STEPS = STATE / "steps.json"
# Run before Snakemake schedules anything, since they decide which other stages are stale.
PLANNING = ("watch", "watch_composer", "configure")
LAST = Recipe(mem_mb=500, network=True)
MEMORY_MB = 12000

_held: list[object] = []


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


def is_folder(output: str) -> bool:
    return not Path(output).suffix


def schedule(workflow: Any, config: dict[str, Any]) -> list[Step]:
    # Jobs must find this environment's azmat, whether or not it is activated.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    if not workflow.is_main_process:
        return [Step(**fields) for fields in json.loads(STEPS.read_bytes())]
    with _plain_errors(), _without_garbage_collection():
        _held.append(claim_workspace())
        _apply(config)
        steps = _read_steps()
        if not any(step.stale for step in steps):
            check_cache()
        for step in steps:
            # Snakemake fails a job that has an input from the future.
            _backdate(step.outputs, time.time())
            if step.stale:
                _write_trigger(step)
    return steps


def hand_to_jobs(workflow: Any, steps: list[Step]) -> None:
    """A cluster job reads the workflow again, but is not told what the user forced."""
    settled = [replace(step, forced=step.is_forced(workflow)) for step in steps]
    write_text(STEPS, json.dumps([asdict(step) for step in settled]))


def verify() -> None:
    """Restoring from the cache runs no stage, so nothing else has checked what came out of it."""
    with _plain_errors():
        check_cache()


def limit_to_machine(workflow: Any) -> list[str]:
    """`--cores 8` may promise more than there is, and BLAS on shared cores is many times slower.

    Returns the limits that were set here, as opposed to by the user.
    """
    limits = {"real_cores": usable_cores(), "mem_mb": MEMORY_MB}
    unset = [name for name in limits if workflow.global_resources.get(name).value is None]
    for name in unset:
        workflow.register_resource(name, limits[name])
    return unset


def lift_on_cluster(workflow: Any, limits: list[str]) -> None:
    """Which executor runs the jobs is known only once the run starts."""
    if workflow.non_local_exec:
        for name in limits:
            workflow.register_resource(name, sys.maxsize)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (AzmatError, OSError) as error:
        print(f"azmat: error: {error}", file=sys.stderr, flush=True)
        # Snakemake would wrap any exception in a traceback of its own.
        os._exit(1)


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Importing DVC and parsing YAML make many objects, and sweeping them slows every no-op."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _apply(config: dict[str, Any]) -> None:
    if others := sorted(config.keys() - {"preset"}):
        raise AzmatError(f"--config takes only `preset`. Set {', '.join(others)} in params.yaml.")
    if "preset" in config:
        set_preset(Path(), str(config["preset"] or "none"))


def _ask_dvc() -> tuple[set[str], Any]:
    """The changed stages, and the graph, whose edges point from a stage to those it depends on."""
    from dvc.repo import Repo, lock_repo

    # Under one lock, both come from one reading of dvc.yaml and dvc.lock.
    with Repo(".", _wait_for_lock=True) as repo, lock_repo(repo):
        return set(repo.status()), repo.index.graph


def _read_steps() -> list[Step]:
    import networkx
    from dvc.exceptions import DvcException

    plans = make_plans(load_params())
    adapt_to_git()
    watch.drop_broken_links()
    if not plans_are_current(plans):
        watch.mark_outdated()
    try:
        changed, graph = _ask_dvc()
        if any(name.partition("@")[0] in PLANNING for name in changed):
            sys.stderr.write(dvc("repro", "configure"))
            changed, graph = _ask_dvc()
    except DvcException as error:
        cause = str(error).rstrip(".")
        raise AzmatError(f"DVC could not go on: {cause}. Run `azmat repair`.") from None
    watch.watch_installation(libraries_in(plans))

    # `dvc add` makes stages too, with no command.
    work = graph.subgraph(s for s in graph if s.cmd and s.name.partition("@")[0] not in PLANNING)
    steps = []
    for stage in work:
        recipe = RECIPES.get(stage.name.partition("@")[0], LAST)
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
                threads=recipe.threads,
                mem_mb=recipe.mem_mb,
                minutes=recipe.minutes,
                local=recipe.network,
                # Start first what the most stages wait for.
                priority=len(networkx.ancestors(work, stage)),
            )
        )
    return steps


def _is_asked(workflow: Any, targets: list[str]) -> bool:
    """Whether -F, -R or -f forces one of these rules or files."""
    asked = workflow.dag_settings
    # Every cluster job is started with -f.
    if not asked or not workflow.is_main_process:
        return False
    named = {*asked.forcerun, *(asked.targets if asked.forcetargets else ())}
    return asked.forceall or not set(map(str, named)).isdisjoint(targets)


def _rule_name(stage: Any) -> str:
    return stage.name.replace("@", "_")


def _write_trigger(step: Step) -> None:
    """An input with new content, newer than the outputs even if a clock was wrong."""
    write_text(Path(step.trigger), f"{time.time_ns()}\n")
    _backdate(step.outputs, Path(step.trigger).stat().st_mtime - 2)


def _backdate(outputs: list[str], latest: float) -> None:
    for output in map(Path, outputs):
        for path in (output, output / ".snakemake_timestamp"):
            if path.exists() and path.lstat().st_mtime > latest:
                os.utime(path, (latest, latest), follow_symlinks=False)
