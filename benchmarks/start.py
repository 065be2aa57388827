"""`azmat explain` on one pair, from start to exit, against spaCy alone on the same pair.

python benchmarks/start.py [--other PATH]     (PATH: the `azmat` of another installation)
"""

import argparse
import resource
import subprocess
import sys
import tempfile

from azmat.resources.word_vectors import fetch_spacy_model

PAIR = "The nurse sent the pilot to the baker.", "The baker sent the nurse to the pilot."
SPACY = "import spacy, sys; list(spacy.load(sys.argv[1], exclude=['ner']).pipe(sys.argv[2:]))"


def cpu_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True, cwd=tempfile.gettempdir())
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--other", metavar="PATH")
    parser.add_argument("--models", nargs="+", default=["static", "entailment"])
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    commands = {"spaCy alone": [sys.executable, "-c", SPACY, str(fetch_spacy_model()), *PAIR]}
    for model in args.models:
        commands[model] = [sys.executable, "-m", "azmat", "explain", *PAIR, "--model", model]
    if args.other:
        commands["the other's static"] = [args.other, "explain", *PAIR, "--model", "static"]
    # In turn, so that a busy machine slows all alike.
    rounds = [list(map(cpu_seconds, commands.values())) for _ in range(args.rounds)]
    best = list(map(min, zip(*rounds, strict=True)))
    for name, seconds in zip(commands, best, strict=True):
        print(f"{name:<20}{seconds:6.2f} CPU s{seconds / best[0]:7.2f} times spaCy alone")


if __name__ == "__main__":
    main()
