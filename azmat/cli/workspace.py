"""The commands that look after a workspace, and `azmat stage`, which dvc.yaml calls."""

import argparse
import shlex
from importlib import import_module
from pathlib import Path

from azmat.errors import AzmatError
from azmat.process import stop_with_caller
from azmat.workspace import OTHER_FORMAT, WORKFLOW_FORMAT, sharing
from azmat.workspace.runner import run_job


def run_init(args: argparse.Namespace) -> None:
    from azmat.workspace.params import set_preset
    from azmat.workspace.upkeep import create_workspace

    for done in create_workspace(args.folder):
        print(done)
    if args.preset:
        set_preset(args.folder, args.preset)
    print(f"Ready. Next: cd {shlex.quote(str(args.folder))} && snakemake --cores 8 report")


def run_share(args: argparse.Namespace) -> None:
    from azmat.workspace.upkeep import adapt_to_git, require_workspace

    if not (args.cache or args.remote or args.leave_cache):
        raise AzmatError("say what to share: --cache DIR, --remote URL, or both")
    require_workspace()
    adapt_to_git()
    if args.leave_cache:
        sharing.leave_cache()
        print("This workspace now caches in .dvc/cache. What it put in the shared one stays there.")
    if args.cache:
        sharing.share_cache(args.cache, args.group)
        print(f"This workspace now caches in {args.cache}; its group can read all that is there.")
    if args.remote:
        sharing.share_remote(args.remote, args.group, args.endpoint)
        print(f"`dvc push` and `dvc pull` now use {args.remote}. Commit .dvc/config.")
    for place in filter(None, (args.cache, args.remote)):
        if Path(place).is_dir() and sharing.needs_umask(Path(place)):
            print(f"{place} has no default ACL, so each member needs `umask 002` to share it.")


def run_repair(args: argparse.Namespace) -> None:
    from azmat.workspace.upkeep import repair

    print("\n".join(repair()) or "Found nothing to repair.")


def run_stage(args: argparse.Namespace) -> None:
    stop_with_caller()
    if args.workflow_format not in (None, WORKFLOW_FORMAT):
        raise AzmatError(OTHER_FORMAT)
    if args.stage not in ("find", "watch", "configure", "report"):
        return run_job(args.stage, *args.items)
    # Only these read params.yaml, and checking it takes imports that a job can do without.
    vars(import_module("azmat.workspace.bookkeeping"))[f"run_{args.stage}"](*args.items)
