"""`azmat repair`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Run it in the workspace, while no other machine runs a job there. "
        "It removes only what can be restored or recomputed."
    )


def run(args: argparse.Namespace) -> None:
    from azmat.workspace.repair import repair

    print("\n".join(repair()) or "Found nothing to repair.")
