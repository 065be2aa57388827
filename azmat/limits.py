"""Bounds on users' files, far above real use, so that a small file cannot cost gigabytes."""

import json
from typing import Any

from azmat.errors import AzmatError

MB = 1_000_000
MAX_LINE = 10 * MB  # also a workbook's cell, and an item of a JSON array
MAX_COLUMNS = 20_000
MAX_JSON_DEPTH = 100
TOO_DEEP = f"it is nested over {MAX_JSON_DEPTH} deep, which is the limit"
MAX_LIST_ROWS = 2_000_000  # where all are held at once
# Text packs to a third or so, and a workbook to a twentieth.
MAX_UNPACKING = 100


def check_unpacked(name: object, unpacked: int, packed: int, allowed: int = 100 * MB) -> None:
    """Any file may unpack to the ``allowed`` bytes; more must be in proportion to its size."""
    if unpacked > (limit := max(allowed, MAX_UNPACKING * packed)):
        cause = f"unpacks to over {limit // MB:,} MB, the limit for a file of its size"
        raise AzmatError(f"{name}: {cause}")


def check_depth(value: Any) -> None:
    """A ValueError for JSON that Python could read, but might not write, copy or compare."""
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        nested = [item for item in level if isinstance(item, dict | list)]
        if not nested:
            return
        level = [x for item in nested for x in (item.values() if isinstance(item, dict) else item)]
    raise ValueError(TOO_DEEP)


def parse_json(text: str | bytes, **options: Any) -> Any:
    """``json.loads``, with a ValueError for too deep a nesting."""
    try:
        value = json.loads(text, **options)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    check_depth(value)
    return value
