"""azmat.parse, and the page that shows it."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

import azmat
from tests.conftest import ROOT

DILATION = ROOT / "workflow/composers/dilation.py"


def example(page, heading):
    """The Python of one section of the docs."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    section = text.split(f"## {heading}\n")[1].split("\n## ")[0]
    return "\n".join(re.findall(r"(?s)```python\n(.*?)```", section))


@pytest.fixture(scope="module")
def ball():
    return azmat.parse("The red ball rolls")


def test_the_recipe_in_the_docs(monkeypatch, vectors):
    monkeypatch.chdir(ROOT)
    names = {}
    for heading in ("A function", "In a notebook"):
        exec(example("composers.md", heading), names)
    red, ball = vectors.lookup(["red", "ball"])[0]
    np.testing.assert_allclose(names["red_ball"].iloc[0], (red + ball) / 2, atol=1e-6)


def test_nodes_are_labelled_by_span_and_category(ball, vectors):
    nodes = ball.nodes()
    assert len(nodes) == 7
    assert nodes.index[5] == (0, 3, "N", "The red ball")
    np.testing.assert_array_equal(nodes.iloc[5], vectors.lookup(["ball"])[0][0])
    assert ball.nodes(DILATION).equals(ball.nodes(str(DILATION)))
    assert not ball.nodes(DILATION).equals(nodes)
    assert ball.nodes("encoder").shape == (7, 384)


def test_the_tree_is_drawn_with_its_words_as_text():
    parsed = azmat.parse("Dogs <b> & cats\x1b")
    texts = [
        it.text for it in ElementTree.fromstring(parsed._repr_svg_()) if it.get("class") == "word"
    ]
    assert texts == [word.replace("\x1b", r"\x1b") for word in parsed.words]
    assert "\x1b" not in repr(parsed)


@pytest.mark.parametrize(
    ("composer", "message"),
    [
        (lambda head, dependent, phrase: 1 / 0, r"test_notebook.py, line \d+: ZeroDivisionError"),
        (lambda head: head, "three arguments"),
        ("nowhere.py", "cannot read this composer"),
        (ROOT / "workflow/composers/tree_lstm.py", "learns from ratings"),
        ("static", "not made from a plug-in"),
        (None, "a function, a path"),
    ],
)
def test_faults_are_explained(ball, composer, message):
    with pytest.raises(azmat.AzmatError, match=message):
        ball.nodes(composer)


@pytest.mark.parametrize("text", [" ", None, ["Dogs bark"]])
def test_only_a_sentence_is_parsed(text):
    with pytest.raises(azmat.AzmatError):
        azmat.parse(text)
