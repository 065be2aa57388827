"""azmat compare: a paired test of two runs of the pipeline."""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from azmat.artifacts import read_table
from azmat.errors import AzmatError
from azmat.experiment.report import metrics
from azmat.experiment.report.tables import Style, change, r4
from azmat.experiment.stages.layout import REPORT
from azmat.markup import text_view

_STYLES: dict[Any, Style] = {"first": r4, "second": r4, "p": "{:.2g}".format}
_STYLES |= dict.fromkeys(["difference", "low", "high"], change)


def run_compare(args: argparse.Namespace) -> None:
    first, second = _read(args.first), _read(args.second)
    shared = [name for name in metrics.systems_of(first) if name in metrics.systems_of(second)]
    if unknown := [name for name in args.system or () if name not in shared]:
        raise AzmatError(f"{unknown[0]!r} is not in both runs. Choose from {', '.join(shared)}")
    both = metrics.matched(first, second)
    if not both["found"].any():
        raise AzmatError(f"{args.first} and {args.second} have no rated pair in common")
    found = list(metrics.changes(both, dict.fromkeys(args.system or shared)))
    text = text_view("comparison").module.tables(pd.DataFrame(found), _STYLES)
    print(json.dumps(found, indent=2) if args.json else text)


def _read(name: str) -> pd.DataFrame:
    older = "Rebuild it: reports of the first release do not have this file."
    if (folder := Path(name)).is_dir():
        for path in (folder / metrics.FILE, folder / REPORT / metrics.FILE):
            if path.is_file():
                return read_table(path)
        raise AzmatError(f"{name}: holds no report with {metrics.FILE}. {older}")

    from dvc.api import read
    from dvc.exceptions import DvcException

    with TemporaryDirectory() as scratch:
        stored, path = (REPORT / metrics.FILE).as_posix(), Path(scratch, metrics.FILE)
        try:
            path.write_bytes(read(stored, rev=name, mode="rb"))
        except (DvcException, OSError) as error:
            wanted = f"revision or experiment whose {stored} is in the cache or a remote"
            raise AzmatError(f"{name}: is no folder, and no {wanted} ({error})") from None
        return read_table(path)
