"""JSON Lines, or one JSON array: an object or a list for each pair."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from statistics import mode
from typing import IO, Any

from azmat.errors import AzmatError, quoted
from azmat.limits import MAX_COLUMNS, MAX_LINE, MB, TOO_DEEP, check_depth, parse_json
from azmat.tables.records import Record, Table, Typed, check_width

_LINES = re.compile(r'\s*(\{\s*"[^"]*"\s*:|\[\s*("[^"]*"|[-\d.]+)\s*,.*\]\s*$)')
_ARRAY = re.compile(r"\s*\[\s*[{\[]\s*[\"\d-]")
# Unless a second list follows on the next line.
_TEXT_ARRAY = re.compile(r'\s*\[\s*"(?![^\n]*\]\s*\n\s*\[)')
_SPACE, _AFTER_ITEM = re.compile(r"\s*"), re.compile(r"\s*+(?:(,)|\]\s*+\Z)")
_NULL = Typed.of("", None)
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def is_json(head: Sequence[str]) -> bool:
    return is_array(head) or any(_LINES.match(line) for line in _content(head)[:2])


def json_table(
    name: str, head: Sequence[str], lines: Iterable[str], spool: IO[bytes], of_texts: bool
) -> Table:
    """A key may first appear on the last line, so the rows wait on disk until all are seen."""
    keys: dict[str, None] = {}
    uncommented = ("\n" if line.startswith("//") else line for line in lines)
    for row in _array(name, uncommented) if is_array(head, of_texts) else _lines(uncommented):
        if of_texts and isinstance(row[1], str):
            row = row[0], {"sentence": row[1]}, ""
        if isinstance(row[1], dict):
            keys.update(dict.fromkeys(row[1]))
            check_width(f"{name}, line {row[0]}", len(keys))
        spool.write(json.dumps(row).encode() + b"\n")
    spool.seek(0)
    header = list(keys)
    records = (_record(header, *json.loads(row)) for row in spool)
    return Table(name, records, header=[_whole(key) for key in header] or None)


def _content(head: Sequence[str]) -> list[str]:
    return [line for line in head if line.strip() and not line.startswith("//")]


def is_array(head: Sequence[str], of_texts: bool = False) -> bool:
    start = "".join(_content(head)[:3])
    return bool(_ARRAY.match(start) or (of_texts and _TEXT_ARRAY.match(start)))


def _lines(lines: Iterable[str]) -> Iterator[tuple[int, Any, str]]:
    for number, line in enumerate(lines, 1):
        if text := line.strip():
            try:
                yield number, parse_json(text, object_pairs_hook=_object), ""
            except ValueError as error:
                yield number, [text], f"not valid JSON ({getattr(error, 'msg', error)})"


def _array(name: str, lines: Iterable[str]) -> Iterator[tuple[int, Any, str]]:
    """Items are numbered from 1, in place of lines, and are held to a line's limit."""
    text, decoder = "".join(lines), json.JSONDecoder(object_pairs_hook=_object)
    at, start, window = text.index("[") + 1, 0, text[: 2 * MAX_LINE]
    for number in count(1):
        at = _SPACE.match(text, at).end()  # type: ignore[union-attr]
        if at - start > MAX_LINE:
            start, window = at, text[at : at + 2 * MAX_LINE]
        try:
            item, end = decoder.raw_decode(window, at - start)
            check_depth(item)
            if not (after := _AFTER_ITEM.match(text, start + end)):
                raise ValueError("a comma, or a last bracket, should follow it")
        except (ValueError, RecursionError) as error:
            cause = TOO_DEEP if isinstance(error, RecursionError) else getattr(error, "msg", error)
            limit = f", or over the limit of {MAX_LINE // MB} MB" * (len(text) - at > MAX_LINE)
            raise AzmatError(f"{name}, item {number}: not valid JSON ({cause}){limit}") from None
        yield number, item, ""
        if (at := after.end()) == len(text) and not after[1]:
            return


def _object(items: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(content := dict(items)) < len(items):
        raise ValueError(f"the key {quoted(mode(key for key, _ in items))} occurs twice")
    return content


def _record(header: list[str], line: int, item: Any, problem: str) -> Record:
    if isinstance(item, dict):
        values = [item.get(key) for key in header]
    elif problem or (isinstance(item, list) and not header):
        values = item[: MAX_COLUMNS + 1]  # enough for the table to refuse it
    else:
        values, problem = [item], "not a JSON object"
    return Record(line, [typed_cell(value) for value in values], problem)


def typed_cell(value: Any) -> str:
    if isinstance(value, str):
        return _whole(value)
    # pandas writes NaN for a missing value.
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return _NULL
    return Typed.of(_whole(json.dumps(value, ensure_ascii=False, default=str)), value)


def _whole(text: str) -> str:
    """Half of an escaped emoji, as in a truncated tweet, cannot be written as UTF-8."""
    return text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text)
