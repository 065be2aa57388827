"""Bad rows, gathered so that one run reports them all."""

from azmat.errors import AzmatError

_CAUSES_SHOWN = 50
_RUNS_SHOWN = 200


class Problems:
    def __init__(self) -> None:
        self._lines: dict[tuple[str, str], list[int]] = {}

    def add(self, file: object, line: int, cause: str) -> None:
        self._lines.setdefault((str(file), cause), []).append(line)

    def check(self) -> None:
        """Raise if there are any: one line per cause, with the rows that share it."""
        if not self._lines:
            return
        found = list(self._lines.items())
        message = [
            f"{file}, {_name(lines)}: {cause}" for (file, cause), lines in found[:_CAUSES_SHOWN]
        ]
        rest: dict[str, set[int]] = {}
        for (file, _), lines in found[_CAUSES_SHOWN:]:
            rest.setdefault(file, set()).update(lines)
        message += [f"{file}: also {_name(sorted(lines))}" for file, lines in rest.items()]
        rows = len({(file, line) for (file, _), lines in found for line in lines})
        heading = [f"{rows} rows cannot be used:"] if rows > 1 else []
        raise AzmatError("\n  ".join(heading + message))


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
