import json

import pytest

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
