"""azmat compare: a paired test of two runs of the pipeline."""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from azmat.artifacts import read_table
from azmat.errors import AzmatError
from azmat.experiment.report import runs
from azmat.experiment.report.wording import Style, change, r4
from azmat.experiment.stages.layout import REPORT
from azmat.markup import printable

_STYLES: dict[Any, Style] = {
    **dict.fromkeys(["first", "second"], r4),
    **dict.fromkeys(["difference", "low", "high"], change),
    "p": "{:.2g}".format,
}
_CAVEAT = (
    "Differences are SECOND minus FIRST, with paired 95% intervals; intervals and p are corrected\n"
    "for the rows of each table. Systems whose predictions are the same are left out.\n"
    "Choose by development. The test allows for other pairs, not for another seed: before you\n"
    "credit a change, compare two runs that differ in the seed alone."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "A run is a report's folder, a workspace, or a Git revision or DVC experiment of this one."
    )
    parser.add_argument("first", metavar="FIRST", help="the run to compare with")
    parser.add_argument(
        "second", metavar="SECOND", nargs="?", default=".", help="default: this workspace"
    )
    parser.add_argument(
        "--system", metavar="NAME", action="append", help="only this system or COMPOSER/ARM"
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(args: argparse.Namespace) -> None:
    first, second = _read(args.first), _read(args.second)
    shared = [name for name in runs.systems_of(first) if name in runs.systems_of(second)]
    if unknown := [name for name in args.system or () if name not in shared]:
        raise AzmatError(f"{unknown[0]!r} is not in both runs. Choose from {', '.join(shared)}")
    both = runs.matched(first, second)
    if not both["found"].any():
        raise AzmatError(f"{args.first} and {args.second} have no rated pair in common")
    found = list(runs.changes(both, dict.fromkeys(args.system or shared)))
    print(json.dumps(found, indent=2) if args.json else _text(found))


def _read(name: str) -> pd.DataFrame:
    older = "Rebuild it: reports of the first release do not have this file."
    if (folder := Path(name)).is_dir():
        for path in (folder / runs.FILE, folder / REPORT / runs.FILE):
            if path.is_file():
                return read_table(path)
        raise AzmatError(f"{name}: holds no report with {runs.FILE}. {older}")

    import dvc.api
    from dvc.exceptions import DvcException

    try:
        content = dvc.api.read((REPORT / runs.FILE).as_posix(), rev=name, mode="rb")
    except (DvcException, OSError) as error:
        raise AzmatError(
            f"{name}: is no folder, and no revision or experiment whose {REPORT / runs.FILE} is in "
            f"the cache or a remote ({error})"
        ) from None
    with TemporaryDirectory() as scratch:
        (path := Path(scratch) / runs.FILE).write_bytes(content)
        return read_table(path)


def _text(found: list[dict[str, Any]]) -> str:
    if not found:
        return "The two runs' predictions are the same on all the pairs that they share."
    tables = []
    for _, rows in pd.DataFrame(found).groupby(["set", "split", "part"], sort=False):
        row = rows.iloc[0]
        title = f"{row['set']}, {row.split}, {row.part}: {row.metric.title()}, {row.pairs:,} pairs"
        if row.unmatched:
            title += f" ({row.unmatched:,} of this split are in one run only)"
        figures = rows.set_index("system").rename_axis(None)[list(_STYLES)].astype(float)
        tables.append(f"{printable(title)}\n{figures.to_string(formatters=_STYLES, na_rep='-')}")
    return "\n\n".join([*tables, _CAVEAT])
