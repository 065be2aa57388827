"""`azmat stage`, which dvc.yaml calls through workflow/stage."""

import argparse

from azmat.errors import AzmatError
from azmat.stopping import stop_with_caller
from azmat.workspace import OTHER_FORMAT, WORKFLOW_FORMAT
from azmat.workspace.planning.runner import run_job


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workflow-format", type=int, default=WORKFLOW_FORMAT)
    parser.add_argument("stage")
    parser.add_argument("items", nargs="*")


def run(args: argparse.Namespace) -> None:
    stop_with_caller()
    if args.workflow_format != WORKFLOW_FORMAT:
        raise AzmatError(OTHER_FORMAT)
    if args.stage not in ("find", "watch", "configure", "report"):
        return run_job(args.stage, *args.items)
    # Only these read params.yaml, and checking it takes imports that a job can do without.
    from azmat.workspace.planning.bookkeeping import STAGES

    STAGES[args.stage](*args.items)
