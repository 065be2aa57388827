"""Read a YAML file that a person wrote: every fault gets its line, and none costs much."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError

from azmat.errors import AzmatError

MOST_BYTES = 1_000_000
MOST_VALUES = 10_000
MOST_LEVELS = 20
LONGEST_VALUE = 1_000


def read_yaml(path: Path, keep_lines: bool = False) -> Any:
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise AzmatError(f"{path}: has more than {MOST_BYTES:,} bytes")
    plain = YAML(typ="safe", pure=True)
    plain.Constructor = _Constructor
    try:
        _check_size(path, content)
        document = plain.load(content)
        return YAML().load(content) if keep_lines else document
    except AzmatError:
        raise
    except Exception as error:  # The library lets all kinds through, as for `%YAML 1.9`.
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise AzmatError(f"{place}: not valid YAML: {getattr(error, 'problem', error)}") from None


class _Constructor(SafeConstructor):
    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, KeyError):
            kind = node.tag.rpartition(":")[2].replace("timestamp", "date")
            problem = f"{node.value!r} is written as a {kind}, but is none; put text in quotes"
            raise MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None


def _check_size(path: Path, content: bytes) -> None:
    """Count before anything is built, since ten lines of aliases can stand for a billion values."""
    values, sizes = 0, dict[str | None, int]()
    opened: list[tuple[str | None, int]] = []
    for event in YAML(typ="safe", pure=True).parse(content):
        if isinstance(event, events.AliasEvent):
            values += sizes.get(event.anchor, 1)
        elif isinstance(event, events.ScalarEvent):
            values += 1
        elif isinstance(event, events.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = MOST_VALUES  # Whatever holds itself has no end.
            values += 1
        elif isinstance(event, events.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        for found, limit, what in (
            (values, MOST_VALUES, "values so far, with aliases written out"),
            (len(opened), MOST_LEVELS, "levels of nesting"),
            (len(getattr(event, "value", "")), LONGEST_VALUE, "characters in one value"),
        ):
            if found > limit:
                line = event.start_mark.line + 1
                raise AzmatError(f"{path}, line {line}: more than {limit:,} {what}")
