"""What is wrong with a file. Bad rows are gathered, so that one run reports them all."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from azmat.errors import AzmatError, printable

SKIP_FLAG = "--skip-bad-rows"
_CAUSES_SHOWN = 50
_RUNS_SHOWN = 200


class Problems:
    def __init__(self) -> None:
        self._lines: dict[tuple[str, str], list[int]] = {}

    def add(self, file: object, line: int, cause: str) -> None:
        self._lines.setdefault((str(file), cause), []).append(line)

    @property
    def rows(self) -> int:
        return len({(file, line) for (file, _), lines in self._lines.items() for line in lines})

    def check(self, advice: str = "") -> None:
        """Raise if there are any: one line per cause, with the rows that share it."""
        if self._lines:
            heading = [f"{self.rows} rows cannot be used:"] if self.rows > 1 else []
            raise AzmatError("\n  ".join([*heading, *self._causes(), *filter(None, [advice])]))

    def settle(self, skip: bool, way: str = SKIP_FLAG) -> None:
        """Say which rows are skipped, or else raise, naming the ``way`` to skip them."""
        if not skip:
            self.check(f"To leave out and count such rows, use {way}.")
        elif self._lines:
            tell(f"skipped {self.rows:,} bad row{'s' * (self.rows > 1)}:", *self._causes())

    def _causes(self) -> list[str]:
        found = list(self._lines.items())
        message = [
            f"{file}, {_name(lines)}: {cause}" for (file, cause), lines in found[:_CAUSES_SHOWN]
        ]
        rest: dict[str, set[int]] = {}
        for (file, _), lines in found[_CAUSES_SHOWN:]:
            rest.setdefault(file, set()).update(lines)
        return message + [f"{file}: also {_name(sorted(lines))}" for file, lines in rest.items()]


@contextmanager
def damaged(name: str, kind: str, errors: tuple[type[Exception], ...]) -> Iterator[None]:
    """Take a library's errors for damage to the file."""
    try:
        yield
    except AzmatError:
        raise
    except errors as error:
        raise AzmatError(f"{name}: damaged {kind} file ({error})") from None


def tell(*lines: str) -> None:
    """Say on standard error what was guessed or left out, if anything."""
    if any(lines):
        print("azmat: " + "\n  ".join(map(printable, lines)), file=sys.stderr)


def rows_have(count: int) -> str:
    return "1 row has" if count == 1 else f"{count:,} rows have"


def quoted(text: str) -> str:
    """A cell as a message shows it: short, with control characters escaped."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def _name(lines: list[int]) -> str:
    """For example "lines 2, 5-9"."""
    runs: list[list[int]] = []
    for line in lines:
        if runs and line == runs[-1][1] + 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    listed = ", ".join(f"{a}-{b}" if b > a else str(a) for a, b in runs[:_RUNS_SHOWN])
    more = sum(b - a + 1 for a, b in runs[_RUNS_SHOWN:])
    return f"line{'s' * (len(lines) > 1)} {listed}" + (f" and {more} more" if more else "")
