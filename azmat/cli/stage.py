"""`azmat stage`, which dvc.yaml calls through workflow/stage."""

import argparse

from azmat.errors import AzmatError
from azmat.stopping import stop_with_caller
from azmat.workspace import OTHER_FORMAT, WORKFLOW_FORMAT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workflow-format", type=int, default=WORKFLOW_FORMAT)
    parser.add_argument("stage")
    parser.add_argument("items", nargs="*")


def run(args: argparse.Namespace) -> None:
    from azmat.workspace.planning import bookkeeping, runner

    stop_with_caller()
    if args.workflow_format != WORKFLOW_FORMAT:
        raise AzmatError(OTHER_FORMAT)
    match args.stage:
        case "find":
            bookkeeping.find_file(*args.items)
        case "watch":
            bookkeeping.watch_file(*args.items)
        case "configure":
            bookkeeping.configure()
        case "report":
            bookkeeping.finish()
        case stage:
            runner.run_job(stage, *args.items)
