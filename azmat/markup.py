"""Templates, and the rule that whatever a user typed is shown as text."""

import base64
import textwrap
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from azmat.errors import printable

ASSETS = ("templates/base.html", "templates/base.css")

_TEMPLATES = Path(__file__).parent / "templates"
VIEWS = Path(__file__).parent / "views/templates"


def inline_script(path: Path) -> dict[str, str]:
    """For a template whose policy lets this script run, and no other."""
    script = path.read_text(encoding="utf-8")
    digest = base64.b64encode(sha256(script.encode()).digest()).decode()
    return {"script": Markup(script), "script_hash": digest}


def render(template: Path, *folders: Path, **values: object) -> str:
    """Fill a template that extends ``base.html``. Every value is escaped.

    What it includes may lie beside it, or in ``folders``.
    """
    pages = _environment((template.parent, *folders, _TEMPLATES), is_html=True)
    return pages.get_template(template.name).render(values)


@cache
def _environment(folders: tuple[Path, ...], is_html: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folders),
        autoescape=is_html,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if is_html and type(value) is str else value,
    )
    environment.filters.update(table=_table, printable=printable, fill=textwrap.fill, fit=fit)
    environment.globals.update(zip=zip, shorten=shorten)
    return environment


def text_view(name: str) -> Any:
    """One of the templates for the terminal."""
    return _environment((VIEWS,), is_html=False).get_template(f"{name}.txt")


def _table(text: str) -> str:
    """Align cells that are parted by tabs. A short row ends in a remark, which may run on."""
    rows = [line.split("\t") for line in text.splitlines()]
    whole = [row if len(row) == len(rows[0]) else [row[0], "", ""] for row in rows]
    widths = [max(map(len, column)) for column in zip(*whole, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows) + "\n"


def shorten(text: str, longest: int) -> str:
    """Cut from the middle, so that both ends of a phrase still show."""
    if len(text) <= longest:
        return text
    start = longest // 2
    head, tail = text[:start], text[start + 1 - longest :]
    if " " in head and " " in tail:
        return f"{head[: head.rindex(' ')]} … {tail[tail.index(' ') + 1 :]}"
    return f"{head}…{tail}"


def fit(text: str, longest: int = 24) -> str:
    return shorten(printable(text), longest)
