"""Templates, and the rule that whatever a user typed is shown as text."""

import re
from pathlib import Path

import jinja2

ASSETS = ("templates/base.html", "templates/base.css")

_TEMPLATES = Path(__file__).parent / "templates"
# Control characters, the marks that reorder a line, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    r"""``text`` on one line, with each control character spelled out, as in ``\x1b``."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def render(template: Path, **values: object) -> str:
    """Fill a template that extends ``base.html``. Every value is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, _TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    return environment.get_template(template.name).render(values)
