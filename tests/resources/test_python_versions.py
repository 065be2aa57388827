import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(("minor", "works"), [(10, False), (11, True), (13, True), (14, False)])
def test_make_and_pip_accept_the_versions_that_have_wheels(minor, works):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert (f"3.{minor}.2" in SpecifierSet(project["requires-python"])) == works
    [check] = re.findall(r"-c '(.*version_info.*)'", (ROOT / "Makefile").read_text())
    code = f"import sys; sys.version_info = (3, {minor}, 2); {check}"
    result = subprocess.run([sys.executable, "-S", "-c", code], capture_output=True, text=True)
    assert (result.returncode == 0, "make PYTHON=" in result.stderr) == (works, not works)
