"""Dispatch to a subcommand, and turn the failures a user can fix into one message."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from signal import SIGINT
from typing import Any

from azmat.errors import AzmatError, Escaping, tell
from azmat.files import package_data
from azmat.process import Stopped, take_charge
from azmat.version import __version__

DECLARED = package_data(__file__, "commands.toml")
_DELIMITERS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";"}


def build_parser() -> argparse.ArgumentParser:
    about = "Predict and explain how similar people find two sentences."
    parser = argparse.ArgumentParser(prog="azmat", description=about)
    parser.add_argument("--version", action="version", version=f"azmat {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, declared in DECLARED["commands"].items():
        texts = {"description": declared["help"], "epilog": declared.get("epilog")}
        command = commands.add_parser(name, help=declared["help"], allow_abbrev=False, **texts)
        for table in declared["flags"]:
            _add_flags(command, **DECLARED["flags"][table])
    return parser


def _add_flags(command: Any, title: str = "", exclusive: bool = False, **flags: Any) -> None:
    group = command.add_argument_group(title) if title else command
    group = group.add_mutually_exclusive_group() if exclusive else group
    types = {"float": float, "path": Path, "count": _count, "delimiter": _delimiter}
    for names, options in flags.items():
        read = {"type": types[options["type"]]} if "type" in options else {}
        labels = {"metavar": tuple(options["metavar"])} if options.get("nargs") == 2 else {}
        group.add_argument(*names.split(), **options | read | labels)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _delimiter(text: str) -> str:
    if len(delimiter := _DELIMITERS.get(text.lower(), text)) != 1 or delimiter in '"\r\n ':
        raise argparse.ArgumentTypeError("give one character other than a quote or space, or `tab`")
    return delimiter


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
            args = build_parser().parse_args(argv)
            module = import_module(f"azmat.cli.{DECLARED['commands'][args.command]['module']}")
            getattr(module, f"run_{args.command}")(args)
        sys.stdout.flush()
    except AzmatError as error:
        print(f"azmat: error: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        tell(f"error: {place}{error.strerror or error}")
        return 1
    except KeyboardInterrupt as stop:
        return 128 + (stop.args[0] if isinstance(stop, Stopped) else SIGINT)
    return 0
