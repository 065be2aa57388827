"""Templates, and the rule that whatever a user typed is shown as text."""

import base64
from functools import cache
from hashlib import sha256
from pathlib import Path

import jinja2
from markupsafe import Markup

from azmat.errors import printable

ASSETS = ("templates/base.html", "templates/base.css")

_TEMPLATES = Path(__file__).parent / "templates"


def inline_script(path: Path) -> dict[str, str]:
    """For a template whose policy lets this script run, and no other."""
    script = path.read_text(encoding="utf-8")
    digest = base64.b64encode(sha256(script.encode()).digest()).decode()
    return {"script": Markup(script), "script_hash": digest}


def render(template: Path, *folders: Path, **values: object) -> str:
    """Fill a template that extends ``base.html``. Every value is escaped.

    What it includes may lie beside it, or in ``folders``.
    """
    return _environment(template.parent, *folders).get_template(template.name).render(values)


@cache
def _environment(*folders: Path) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, _TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
