"""`azmat init`."""

import argparse
import shlex
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new folder, or a workspace")
    parser.add_argument("--preset", help="start from a preset: paper or sample")


def run(args: argparse.Namespace) -> None:
    from azmat.workspace.create import create_workspace
    from azmat.workspace.params import set_preset

    for done in create_workspace(args.folder):
        print(done)
    if args.preset:
        set_preset(args.folder, args.preset)
    print(f"Ready. Next: cd {shlex.quote(str(args.folder))} && snakemake --cores 8 report")
