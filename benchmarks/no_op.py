"""A run with nothing to do under each tool, against that tool on as many trivial stages.

python benchmarks/no_op.py WORKSPACE     (one that is up to date)
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ruamel.yaml import YAML

SNAKEMAKE = (sys.executable, "-m", "snakemake", "--cores", "8", "report")
DVC = (sys.executable, "-m", "dvc")


def run(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return done.stdout + done.stderr


def seconds(folder: Path, command: tuple[str, ...], expected: str) -> float:
    start = time.perf_counter()
    if expected not in run(folder, *command):
        sys.exit(f"{folder} is not up to date")
    return time.perf_counter() - start


def trivial_pipeline(folder: Path, count: int) -> None:
    """A chain of copies, built once, for each tool."""
    (folder / "0.txt").write_text("x")
    stages, rules = {}, ""
    for n in range(1, count + 1):
        source, target = f"{n - 1}.txt", f"{n}.txt"
        stages[f"s{n}"] = {"cmd": f"cp {source} {target}", "deps": [source], "outs": [target]}
        rules += f"rule {'report' if n == count else f's{n}'}:\n input: '{source}'\n"
        rules += f" output: '{target}'\n shell: 'cp {{input}} {{output}}'\n"
    YAML().dump({"stages": stages}, folder / "dvc.yaml")
    (folder / "Snakefile").write_text(rules)
    run(folder, "git", "init")
    (folder / ".dvc").mkdir()
    (folder / ".dvc/config").write_text("[core]\nanalytics = false\ncheck_update = false\n")
    run(folder, *DVC, "repro")
    run(folder, *SNAKEMAKE, "--forceall")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    workspace = parser.parse_args().workspace
    count = len(YAML(typ="safe").load(workspace / "dvc.lock")["stages"])
    with tempfile.TemporaryDirectory() as name:
        bare = Path(name)
        trivial_pipeline(bare, count)
        print(f"{count} stages; the median of five runs")
        for tool, command, idle in (
            ("Snakemake", SNAKEMAKE, "Nothing to be done"),
            ("DVC", (*DVC, "repro"), "up to date"),
        ):
            ours, trivial = (
                statistics.median(seconds(folder, command, idle) for _ in range(5))
                for folder in (workspace, bare)
            )
            print(f"{tool}: {ours:.2f} s, against {trivial:.2f} s, ratio {ours / trivial:.2f}")


if __name__ == "__main__":
    main()
