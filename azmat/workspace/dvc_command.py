"""Call the DVC that is installed beside this package, and find those that are running."""

import os
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from azmat.errors import AzmatError
from azmat.stopping import CALLER, lineage

DVC = (sys.executable, "-m", "azmat.workspace.steady_dvc")


def dvc(*arguments: str) -> str:
    """Run DVC quietly, and return its warnings."""
    with subprocess.Popen(
        [*DVC, *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {CALLER: str(os.getpid())},
    ) as process:
        try:
            _, warnings = process.communicate()
        finally:
            process.terminate()  # `subprocess.run` would kill it, with its locks held.
    if process.returncode:
        raise AzmatError(f"`dvc {' '.join(arguments)}` failed: {warnings.strip()}")
    return warnings


def dvcs_among(processes: Iterable[psutil.Process]) -> list[psutil.Process]:
    """Those that are a DVC at work in this workspace."""
    found = []
    for process in processes:
        with suppress(psutil.Error):
            names = [Path(word).name.lower() for word in process.cmdline()[:3]]
            is_dvc = {"dvc", DVC[-1]} & set(names) and names[0].startswith(("python", "dvc"))
            if is_dvc and Path(process.cwd()).is_relative_to(Path.cwd()):
                found.append(process)
    return found


def other_dvcs() -> list[psutil.Process]:
    """The DVCs of this machine that work here, but for one that started this process."""
    return dvcs_among(set(psutil.process_iter()) - set(lineage()))
