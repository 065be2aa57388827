"""JSON Lines, or one JSON array: an object or a list for each pair."""

import json
import math
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

from azmat.errors import AzmatError
from azmat.tables.problems import quoted
from azmat.tables.records import Record, Table, Typed

_LINES = re.compile(r'\s*(\{\s*"[^"]*"\s*:|\[\s*("[^"]*"|[-\d.]+)\s*,.*\]\s*$)')
_ARRAY = re.compile(r"\s*\[\s*[{\[]\s*[\"\d-]")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def is_json(head: Sequence[str]) -> bool:
    return _is_array(head) or any(_LINES.match(line) for line in _content(head)[:2])


def json_table(name: str, head: Sequence[str], lines: Iterable[str], stack: ExitStack) -> Table:
    """A key may first appear on the last line, so the rows wait on disk until all are seen."""
    spool = stack.enter_context(tempfile.TemporaryFile("w+", encoding="ascii"))  # noqa: SIM115
    keys: dict[str, None] = {}
    uncommented = ("\n" if line.startswith("//") else line for line in lines)
    for row in _array(name, uncommented) if _is_array(head) else _lines(uncommented):
        if isinstance(row[1], dict):
            keys.update(dict.fromkeys(row[1]))
        spool.write(json.dumps(row) + "\n")
    spool.seek(0)
    header = list(keys)
    records = (_record(header, *json.loads(row)) for row in spool)
    return Table(name, records, header=[_whole(key) for key in header] or None)


def _content(head: Sequence[str]) -> list[str]:
    return [line for line in head if line.strip() and not line.startswith("//")]


def _is_array(head: Sequence[str]) -> bool:
    return _ARRAY.match("".join(_content(head)[:3])) is not None


def _lines(lines: Iterable[str]) -> Iterator[tuple[int, Any, str]]:
    for number, line in enumerate(lines, 1):
        if text := line.strip():
            try:
                yield number, json.loads(text, object_pairs_hook=_object), ""
            except (ValueError, RecursionError) as error:
                yield number, [text], f"not valid JSON ({getattr(error, 'msg', error)})"


def _array(name: str, lines: Iterable[str]) -> Iterator[tuple[int, Any, str]]:
    """Items are numbered from 1, in place of lines."""
    try:
        items = json.loads("".join(lines), object_pairs_hook=_object)
    except (ValueError, RecursionError) as error:
        raise AzmatError(f"{name}: not valid JSON ({error})") from None
    return ((number, item, "") for number, item in enumerate(items, 1))


def _object(items: list[tuple[str, Any]]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for key, value in items:
        if key in content:
            raise ValueError(f"the key {quoted(key)} occurs twice")
        content[key] = value
    return content


def _record(header: list[str], line: int, item: Any, problem: str) -> Record:
    if isinstance(item, dict):
        values = [item.get(key) for key in header]
    elif problem or (isinstance(item, list) and not header):
        values = item
    else:
        values, problem = [item], "not a JSON object"
    return Record(line, [_cell(value) for value in values], problem)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return _whole(value)
    # pandas writes NaN for a missing value.
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return Typed.of("", None)
    return Typed.of(_whole(json.dumps(value, ensure_ascii=False)), value)


def _whole(text: str) -> str:
    """Half of an escaped emoji, as in a truncated tweet, cannot be written as UTF-8."""
    return text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text)
