import csv
import json
import re
import sys
from pathlib import Path
from types import ModuleType

import pytest
from ruamel.yaml import YAML

from azmat import catalog
from tests.report.pages import Page

TIGER = ("Zoo worker dies after tiger attack", "Teacher dies after attack in New Zealand")


def test_json_adds_up_to_the_models_own_score(azmat, model, model_path):
    found = json.loads(azmat("explain", *TIGER, "--model", model_path, "--json"))
    total = found["intercept"] + sum(part["value"] for part in found["contributions"])
    assert total == pytest.approx(found["raw_score"])
    assert found["score"] == pytest.approx(model.score([TIGER])[0])
    assert {("dies", "dies"), ("attack", "attack")} <= {
        (link["a"], link["b"]) for link in found["alignment"]
    }


def test_a_role_swap_is_named_in_the_terminal(azmat, model_path):
    text = azmat("explain", "The dog bit the man.", "The man bit the dog.", "--model", model_path)
    [line] = [it for it in text.splitlines() if it.startswith("  role swap")]
    assert float(line.split()[2]) < 0


def test_the_page_is_written_whole(azmat, model, model_path, tmp_path):
    azmat("explain", *TIGER, "--model", model_path, "-o", tmp_path / "tiger.html")
    assert [it.name for it in tmp_path.iterdir()] == ["tiger.html"]
    page = Page((tmp_path / "tiger.html").read_text("utf-8"))
    assert f"Similarity {model.score([TIGER])[0]:.2f}" in page.text
    assert page.values("src", "href") == ["data:,"]


def test_the_output_cannot_replace_another_kind_of_file(azmat, model_path):
    before = model_path.read_bytes()
    error = azmat("explain", *TIGER, "--model", model_path, "-o", model_path, status=1)
    assert "ends in .html" in error
    assert model_path.read_bytes() == before


def test_an_empty_sentence_is_refused(azmat, model_path):
    assert "empty" in azmat("explain", "A dog runs", " ", "--model", model_path, status=1)


HEART = (
    "The heart pumps blood to the lungs and the brain",
    "The heart does not pump any blood to the lungs",
)


def test_a_conflict_has_one_figure_and_printing_shows_the_terminals_text(azmat, static, tmp_path):
    text, why = azmat("explain", *HEART, "--model", "static"), static.explain(*HEART)
    assert text == f"{why}\n"
    assert text.startswith(f"Score {why.score:.2f} out of 5")
    [figure] = re.findall(r"(\S+)  In conflict: pumps", text)
    assert re.findall(r"^  negation +(\S+)", text, re.MULTILINE) == [figure]
    assert why.intercept + sum(part.value for part in why.terms) == pytest.approx(why.raw_score)
    azmat("explain", *HEART, "--model", "static", "-o", tmp_path / "heart.html")
    page = Page((tmp_path / "heart.html").read_text("utf-8")).text
    assert f"negation {figure.replace('-', '−')}" in page
    assert "out of 5" in page and "spelling" not in page + text


@pytest.fixture
def overlap(monkeypatch):
    """The docs' own module and declaration, of a system with no parser or vectors."""
    docs = (Path(__file__).parents[2] / "docs/extending.md").read_text("utf-8")
    [source] = [
        code for code in re.findall(r"```python\n(.*?)```", docs, re.S) if "Overlap" in code
    ]
    [declared] = YAML(typ="safe").load(re.findall(r"```yaml\n(.*?)```", docs, re.S)[0]).values()
    module = ModuleType("azmat.systems.overlap")
    exec(source, vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for declarations in (catalog.SYSTEMS, catalog.KINDS):
        monkeypatch.setitem(declarations, "overlap", declared | {"module": module.__name__})
    return "--model", "overlap"


def test_a_new_system_with_no_parser_explains(azmat, overlap, table, tmp_path):
    pair = "  Dogs chase cats", "dogs chase birds daily"
    found = json.loads(azmat("explain", *pair, *overlap, "--json"))
    assert (found["score"], found["other_points"]) == pytest.approx((2, 0), abs=1e-5)
    same = [(link["a"], link["b"]) for link in found["chunks"] if link["relation"] == "same"]
    assert same == [([2, 6], [0, 4]), ([7, 12], [5, 10])]
    assert found["b_covered"] < found["a_covered"] == pytest.approx(2 / 3, abs=0.05)
    assert "other words   -3.00" in azmat("explain", *pair, *overlap)
    azmat("explain", *pair, *overlap, "-o", tmp_path / "page.html")
    assert "Similarity 2.00 out of 5" in Page((tmp_path / "page.html").read_text("utf-8")).text
    path = table("a b", pair, ("It rains", "?"))
    first, second = csv.DictReader(azmat("score", path, *overlap, "--explain").splitlines())
    differences = " ".join(first[f"azmat_{name}"] for name in ("only_a", "changed", "only_b"))
    assert set(re.findall(r"\w+", differences)) == {"cats", "birds", "daily"}
    assert float(first["azmat_a_covered"]) == pytest.approx(found["a_covered"], abs=1e-3)
    assert float(second["azmat_a_covered"]) == 0
