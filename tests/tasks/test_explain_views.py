"""The views of an explanation, on trees made by hand."""

import base64
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.image import imread

from azmat import Explanation
from azmat.markup import shorten
from azmat.systems.account import Comparison
from azmat.tasks.explain.explaining import Chunked, ChunkLink, Contribution
from azmat.trees.sentence import Sentence
from azmat.trees.tree import Dependencies, Tree
from azmat.views.explanation import to_page
from azmat.views.wording import leading
from tests.report.pages import Page, width_on_a_phone


def chain(length):
    """A left-branching tree, as deep as a tree can be."""
    children = tuple((length + n - 1 if n else 0, n + 1) for n in range(length - 1))
    heads = (*range(length), *[0] * (length - 1))
    categories = ("N",) * length + ("S",) * (length - 1)
    return Tree(children, categories, heads, heads, ("Ab",) * (length - 1), ("dep",) * (length - 1))


def parsed(words, tree):
    return Sentence(" ".join(words), Dependencies(words, (), (), (), (), (), "ud"), tree)


def explanation(a, b, values=(-1.25, 0.5)):
    words_a, words_b = tuple(a.split(" ")), tuple(b.split(" "))
    tree_a, tree_b = chain(len(words_a)), chain(len(words_b))
    similarities = np.zeros((len(tree_a), len(tree_b)))
    similarities[0, len(words_b) - 1] = 1
    first, last = len(words_a[0]), len(b) - len(words_b[-1])
    changed = ChunkLink((0, first), (last, len(b)), "similar", 3.0, False, -0.5, "", False)
    missing = ChunkLink(
        (min(first + 1, len(a)), len(a)), None, "only-a", None, False, -1, "", False
    )
    added = ChunkLink(None, (0, max(last - 1, 0)), "only-b", None, False, 0.0, "", False)
    sentences = parsed(words_a, tree_a), parsed(words_b, tree_b)
    links = [(0, len(words_b) - 1, 1.0), (len(tree_a) - 1, len(tree_b) - 1, 0.5)]
    parts = tuple(Contribution(f"part {n}", value) for n, value in enumerate(values))
    return Explanation(
        model="static",
        a=a,
        b=b,
        score=min(5, 4 + sum(values)),
        raw_score=4 + sum(values),
        intercept=4,
        bounds=(0, 5),
        contributions=parts,
        terms=parts,
        notes=(f"unknown words: {words_a[0]}",),
        comparison=Comparison(sentences, "gcg", similarities, links),
        chunked=Chunked(a, b, (changed, missing, added), 0.5, 0.25),
    )


def test_the_terminal_shows_the_sum_the_alignment_and_the_trees():
    text = str(explanation("dogs chase cats", "cats flee dogs"))
    assert text.startswith("Score 3.25 out of 5,")
    assert re.findall(r"^  part \d +(\S+)", text, re.MULTILINE) == ["-1.25", "+0.50"]
    assert "1.00  dogs  ~  dogs" in text
    assert "  S\n  ├ S\n  │ ├ N  dogs\n  │ └ N  chase\n  └ N  cats\n" in text


def test_the_terminal_leads_with_the_marked_sentences_and_their_points():
    text = str(explanation("dogs chase cats", "cats flee wolves"))
    assert text.split("\n\n")[1].splitlines()[:2] == [
        "A  [~dogs~] [-chase cats-]",
        "B  [+cats flee+] [~wolves~]",
    ]
    assert "B says 50% of A, and A says 25% of B." in text
    points = text[text.index("Points") : text.index("The same points")].splitlines()[1:-1]
    assert [" ".join(line.split()) for line in points] == [
        "4.00 The model starts from",
        "-1.00 Only in A: chase cats",
        "0 Only in B: cats flee",
        "-0.50 Changed: dogs → wolves (similar)",
        "+0.75 The sentences as a whole, and their wording",
        "= 3.25 Score",
    ]


def test_the_page_and_a_notebook_lead_with_the_same_account():
    it = explanation("dogs <b>chase cats", "cats flee wolves")
    page, fragment = Page(to_page(it)), Page(it._repr_html_())
    for shown in (page, fragment):
        marks = [attributes["class"] for tag, attributes in shown.elements if tag == "mark"]
        assert marks[:4] == ["changed", "only_a", "only_b", "changed"]
        assert "Only in A <b>chase cats −1.00" in shown.text
    assert page.text.index("Only in A") < page.text.index("part 0") < page.text.index("trees")
    assert not {"html", "body", "script"} & fragment.tags


@pytest.mark.parametrize(
    ("values", "rows"), [([0.1] * 40, 13), ([0.1] * 13, 13), ([1, 0, 0, 0], 2), ([0, 0], 1)]
)
def test_small_contributions_are_folded_and_still_add_up(values, rows):
    shown = leading(list(explanation("a", "b", values).terms))
    assert len(shown) == rows
    assert sum(part.value for part in shown) == pytest.approx(sum(values))


def test_the_page_lists_every_part_and_says_when_it_clips():
    text = Page(to_page(explanation("a", "b", [0.1] * 40))).text
    assert all(f"part {n} +0.10" in text for n in range(40))
    assert "Score, before it is clipped to 5 8.00" in text


def test_the_heat_map_has_a_cell_for_each_pair_of_nodes():
    page = Page(to_page(explanation("dogs chase cats", "cats dogs")))
    cells = [it for tag, it in page.elements if tag == "td" and "title" in it]
    assert [it["title"] for it in cells] == ["0.00", "1.00", *["0.00"] * 13]
    assert [n for n, it in enumerate(cells) if "aligned" in it.get("class", "")] == [1, 14]
    # Each tree has a drawing for the page and one for a phone.
    assert page.values("class").count("word") == 2 * 5
    assert page.values("class").count("link") == 2


def test_scripts_and_control_characters_stay_text():
    odd = "<script>alert(1)</script> </svg>\x1b[2J \x9b31m \u202eevil"
    it = replace(explanation(odd, '"><img/src=x> b'), model="<i>\x07")
    page = Page(source := to_page(it))
    assert not {"script", "img"} & page.tags
    assert "<script>alert(1)</script>" in page.text
    for output in (source, str(it), json.dumps(it.to_dict())):
        assert not set(output) & set("\x1b\x9b\x07\u202e")
    assert r"\x1b[2J" in str(it)
    assert json.loads(json.dumps(it.to_dict()))["a"] == odd


def test_the_longest_sentences_stay_usable(tmp_path):
    it = explanation(" ".join(["word"] * 500), " ".join(["other" * 30] * 500))
    source = to_page(it)
    assert len(source) < 1_500_000
    assert max(map(len, str(it).splitlines())) <= 80
    [picture] = Page(source).values("src")
    pixels = imread(io.BytesIO(base64.b64decode(picture.partition(",")[2])))
    assert pixels.shape[:2] == (999, 999)
    assert np.argwhere(pixels[..., 0] < 1).tolist() == [[0, 499]]
    (tmp_path / "page.html").write_text(source, "utf-8")
    assert width_on_a_phone(tmp_path / "page.html", tmp_path) == 390


def test_a_phrase_is_cut_between_words():
    assert shorten("the old dog chased a very small cat", 24) == "the old dog … small cat"
    assert shorten("abcdefghijklmnop", 7) == "abc…nop"
