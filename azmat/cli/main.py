"""Dispatch to a subcommand, and turn the failures a user can fix into one message."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from typing import Any

from azmat.errors import AzmatError, Escaping, printable
from azmat.stopping import Stopped, take_charge
from azmat.version import __version__

# Each names a module of this package with `add_arguments(parser)` and `run(args)`.
COMMANDS = {
    "score": "score the sentence pairs in a file",
    "mark": "mark answers against a key, or recalls against a list of ideas",
    "matrix": "score every sentence of a list with every other",
    "match": "find each sentence's best matches in a list",
    "evaluate": "compare scores with your own ratings",
    "explain": "show why one pair gets its score",
    "train": "train a model on your own ratings",
    "parse": "print each sentence's GCG or phrase-structure tree",
    "vectors": "describe a file of word vectors and its coverage",
    "init": "make a workspace for the pipeline, or bring one up to date",
    "compare": "test the difference between two runs of the pipeline",
    "share": "set up a lab's shared cache or remote",
    "repair": "mend a workspace after a crash or damage",
    "stage": "run one stage (dvc.yaml calls this; not a stable interface)",
}


def build_parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="azmat", description="Predict and explain how similar people find two sentences."
    )
    parser.add_argument("--version", action="version", version=f"azmat {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in argv[:1]:
            module = import_module(f"azmat.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Without ``argv`` this is the program itself, and so takes charge of the process."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        if argv is None:
            take_charge()
        # What goes to a file or a pipe is data, and stays as it is.
        stdout: Any = Escaping(sys.stdout) if sys.stdout.isatty() else sys.stdout
        stderr: Any = Escaping(sys.stderr)
        with redirect_stdout(stdout), redirect_stderr(stderr):
            argv = sys.argv[1:] if argv is None else argv
            args = build_parser(argv).parse_args(argv)
            args.run(args)
        sys.stdout.flush()
    except AzmatError as error:
        return _fail(str(error))
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _fail(printable(f"{place}{error.strerror or error}"))
    except Stopped as stop:
        return 128 + stop.args[0]
    except KeyboardInterrupt:
        return 130
    return 0


def _fail(message: str) -> int:
    print(f"azmat: error: {message}", file=sys.stderr)
    return 1
