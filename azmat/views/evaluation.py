"""What ``evaluate`` and ``train`` print: ``TEXT`` has the macros of templates/evaluation.txt."""

from pathlib import Path
from typing import Any

import jinja2

from azmat.errors import printable
from azmat.stats.bootstrap import FEWEST_PAIRS


def _table(text: str) -> str:
    """Align cells that are parted by tabs. A short row ends in a remark, which may run on."""
    rows = [line.split("\t") for line in text.splitlines()]
    whole = [row if len(row) == len(rows[0]) else [row[0], "", ""] for row in rows]
    widths = [max(map(len, column)) for column in zip(*whole, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows) + "\n"


_environment = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(table=_table, printable=printable)
_environment.globals.update(FEWEST_PAIRS=FEWEST_PAIRS, zip=zip)
TEXT: Any = _environment.get_template("evaluation.txt").module
