"""An explanation as one HTML page that needs no network and no scripts."""

import base64
import io
from pathlib import Path

import numpy as np

from azmat.markup import render
from azmat.tasks.explain.explanation import Reasons, node_text
from azmat.trees.tree import Tree
from azmat.views import wording
from azmat.views.tree_drawing import Side, sideways, upright

ASSETS = ("templates",)

_TEMPLATES = Path(__file__).parent / "templates"
_PAGE_PIXELS, _PHONE_PIXELS = 760, 360
# Upright trees may be shrunk to the page by this much before their labels get too small.
_MOST_SHRINKING = 1.3
# Above this many nodes a side, cells are too small for labels and the heat map is a picture.
_MOST_LABELLED_NODES = 99
_MOST_NUMBERED_NODES = 21
_BLUE, _ORANGE = np.array([11, 98, 160]), np.array([184, 74, 0])


def to_page(why: Reasons) -> str:
    trees = _trees(why, why.tree_a, why.tree_b) if why.tree_a and why.tree_b else None
    return render(_TEMPLATES / "explanation.html", why=why, wording=wording, trees=trees)


def to_fragment(why: Reasons) -> str:
    """The marked sentences and their points, with styles that leave a notebook's own alone."""
    return render(_TEMPLATES / "notebook.html", why=why, wording=wording)


def _trees(why: Reasons, tree_a: Tree, tree_b: Tree) -> dict[str, object]:
    words = [link for link in why.alignment if link.kind == "word"]
    phrases = [link for link in why.alignment if link.kind == "phrase"]
    a = Side(why.words_a, tree_a, {link.node_a: n for n, link in enumerate(phrases, 1)})
    b = Side(why.words_b, tree_b, {link.node_b: n for n, link in enumerate(phrases, 1)})
    links = [(link.node_a, link.node_b, link.similarity) for link in words]
    wide = upright(a, b, links, int(_PAGE_PIXELS * _MOST_SHRINKING))
    return {
        "wide": wide or sideways(a, b, links, _PAGE_PIXELS),
        "narrow": sideways(a, b, links, _PHONE_PIXELS),
        "words": words,
        "phrases": phrases,
        "heat": _heat_map(why, tree_a, tree_b),
    }


def _heat_map(why: Reasons, tree_a: Tree, tree_b: Tree) -> dict[str, object]:
    similarities = np.nan_to_num(np.asarray(why.similarities)).clip(-1, 1)
    colours = _colours(similarities)
    if max(similarities.shape) > _MOST_LABELLED_NODES:
        return {"picture": _png(colours)}
    return {
        "picture": None,
        "rows": [node_text(why.words_a, tree_a, node) for node in range(len(tree_a))],
        "columns": [node_text(why.words_b, tree_b, node) for node in range(len(tree_b))],
        "values": similarities.tolist(),
        "colours": [[bytes(colour).hex() for colour in row] for row in colours],
        "numbered": len(tree_b) <= _MOST_NUMBERED_NODES,
        "aligned": {(link.node_a, link.node_b) for link in why.alignment},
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
