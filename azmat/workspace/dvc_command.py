"""Call the DVC that is installed beside this package."""

import subprocess
import sys

from azmat.errors import AzmatError


def dvc(*arguments: str) -> None:
    command = [sys.executable, "-m", "dvc", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise AzmatError(f"`dvc {' '.join(arguments)}` failed: {done.stderr.strip()}")
