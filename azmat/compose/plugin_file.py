"""Run a user's composer file, and say where in it something went wrong."""

import hashlib
import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from azmat.errors import AzmatError


class PluginFile:
    """Runs the source. Importing it would write bytecode, and could reuse stale bytecode."""

    def __init__(self, path: Path, checksum: str | None = None) -> None:
        self.path = path
        try:
            source = path.read_bytes()
        except OSError as error:
            raise AzmatError(f"{path}: cannot read this composer ({error.strerror})") from None
        self.sha256 = hashlib.sha256(source).hexdigest()
        if checksum not in (None, self.sha256):
            raise AzmatError(
                f"{path}: not the composer that the model was trained with, whose SHA-256 is "
                f"{checksum}. It was not run."
            )
        module = ModuleType(f"azmat_plugin_{path.stem}")
        module.__file__ = str(path)
        sys.modules[module.__name__] = module  # dataclasses look their module up here
        with blamed(path):
            exec(compile(source, str(path), "exec", dont_inherit=True), module.__dict__)
        self.names = vars(module)


def takes(function: Any, *places: str, **keywords: str) -> bool:
    try:
        inspect.signature(function).bind(*places, **keywords)
    except (TypeError, ValueError):
        return False
    return True


@contextmanager
def blamed(path: Path) -> Iterator[None]:
    try:
        yield
    except AzmatError:
        raise
    except (Exception, SystemExit) as error:
        raise AzmatError(describe(path, error)) from None


def describe(path: Path, error: BaseException) -> str:
    """The error, at the last line of the user's file that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    cause = str(error)
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines, cause = [error.lineno], error.msg
    if isinstance(error, ModuleNotFoundError) and error.name == "torch":
        cause += '. It needs the extra `learned`: in the checkout, pip install ".[learned]"'
    place = f"{path}, line {lines[-1]}" if lines and lines[-1] else str(path)
    return f"{place}: {type(error).__name__}: {cause}"
