"""Call the DVC that is installed beside this package."""

import subprocess
import sys

from azmat.errors import AzmatError

DVC = (sys.executable, "-m", "dvc")


def dvc(*arguments: str) -> str:
    """Run DVC quietly, and return its warnings."""
    done = subprocess.run([*DVC, *arguments], capture_output=True, text=True, check=False)
    if done.returncode:
        raise AzmatError(f"`dvc {' '.join(arguments)}` failed: {done.stderr.strip()}")
    return done.stderr
