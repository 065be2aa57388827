"""An explanation as plain text, as JSON, or as a page that needs no network and no scripts."""

import base64
import io
import json
import textwrap
from pathlib import Path

import jinja2
import numpy as np

from azmat.errors import printable
from azmat.markup import render
from azmat.systems.account import Comparison
from azmat.tasks.explain.explaining import Reasons
from azmat.views import wording
from azmat.views.tree_drawing import Side, sideways, upright

ASSETS = ("templates",)

_TEMPLATES = Path(__file__).parent / "templates"
_PAGE_PIXELS, _PHONE_PIXELS = 760, 360
# Upright trees may be shrunk to the page by this much before their labels get too small.
_MOST_SHRINKING = 1.3
# Above this many nodes a side, cells are too small for labels and the heat map is a picture.
_MOST_LABELLED_NODES = 99
_BLUE, _ORANGE = np.array([11, 98, 160]), np.array([184, 74, 0])

_plain = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_TEMPLATES), undefined=jinja2.StrictUndefined, trim_blocks=True
)
_plain.filters.update(printable=printable, fill=textwrap.fill, fit=wording.fit)


def to_text(why: Reasons, width: int = 80) -> str:
    template = _plain.get_template("terminal.txt")
    return template.render(why=why, wording=wording, width=max(width, 60))


def to_json(why: Reasons) -> str:
    # ASCII only: JSON would otherwise pass some control characters to the terminal.
    return json.dumps(why.to_dict(), indent=2, allow_nan=False)


def to_page(why: Reasons) -> str:
    trees = _trees(why, why.comparison) if why.comparison else None
    return render(_TEMPLATES / "explanation.html", why=why, wording=wording, trees=trees)


def to_fragment(why: Reasons) -> str:
    """The marked sentences and their points, with styles that leave a notebook's own alone."""
    return render(_TEMPLATES / "notebook.html", why=why, wording=wording)


def _trees(why: Reasons, comparison: Comparison) -> dict[str, object]:
    words = [link for link in why.alignment if link.kind == "word"]
    phrases = [link for link in why.alignment if link.kind == "phrase"]
    (first, second), (tree_a, tree_b) = comparison.sentences, comparison.trees
    a = Side(first.words, tree_a, {link.node_a: n for n, link in enumerate(phrases, 1)})
    b = Side(second.words, tree_b, {link.node_b: n for n, link in enumerate(phrases, 1)})
    links = [(link.node_a, link.node_b, link.similarity) for link in words]
    wide = upright(a, b, links, int(_PAGE_PIXELS * _MOST_SHRINKING))
    values = np.nan_to_num(comparison.similarities).clip(-1, 1)
    return {
        "wide": wide or sideways(a, b, links, _PAGE_PIXELS),
        "narrow": sideways(a, b, links, _PHONE_PIXELS),
        "words": words,
        "phrases": phrases,
        "similarities": values,
        "colours": _colours(values),
        "aligned": {(i, j) for i, j, _ in comparison.alignment},
        "picture": max(values.shape) > _MOST_LABELLED_NODES and _png(_colours(values)),
    }


def _colours(similarities: np.ndarray) -> np.ndarray:
    """White at 0, blue at 1 and orange at -1, in 20 steps each way so that pictures stay small."""
    strength = np.round(np.abs(similarities) * 20)[..., None] / 20
    full = np.where(similarities[..., None] < 0, _ORANGE, _BLUE)
    return np.round(255 + strength * (full - 255)).astype(np.uint8)


def _png(colours: np.ndarray) -> str:
    from matplotlib.image import imsave

    stream = io.BytesIO()
    imsave(stream, colours, format="png", origin="upper", metadata={"Software": "AZMAT"})
    return base64.b64encode(stream.getvalue()).decode()
