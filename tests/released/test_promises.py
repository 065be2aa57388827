"""What a release offered stays on offer, and what it stored still opens.

The files beside this one record each release. Add to them; never regenerate them.
"""

import inspect
import json
import pkgutil
from pathlib import Path

import numpy as np
import pytest

import azmat
from azmat.artifacts import read_arrays, write_arrays
from azmat.cli.main import COMMANDS, build_parser
from azmat.resources.spacy_model import fetch_spacy_model
from azmat.resources.word_vectors import fetch_vectors
from azmat.settings import Params
from azmat.systems.model_file import MODEL_FORMAT
from azmat.views.notebook import Parsed

HERE = Path(__file__).parent


def flags():
    for name in COMMANDS.keys() - {"stage"}:
        command = build_parser([name])._subparsers._group_actions[0].choices[name]
        yield from (f"azmat {name} {flag}" for flag in command._option_string_actions)


def keys():
    for name, value in Params().model_dump().items():
        inner = value if isinstance(value, dict) else ()
        yield from [f"params {name}.{key}" for key in inner] or [f"params {name}"]


def arguments():
    methods = [(azmat.Model, name) for name in vars(azmat.Model) if name[0] != "_"]
    methods += [(azmat.SimilarityRegressor, name) for name in ("__init__", "fit", "predict")]
    methods += [(azmat, name) for name in ("load", "evaluate", "parse")] + [(Parsed, "nodes")]
    for function in filter(callable, (getattr(*method) for method in methods)):
        for place, (name, it) in enumerate(inspect.signature(function).parameters.items()):
            yield f"{function.__qualname__} {name}" + (
                "" if it.kind is it.KEYWORD_ONLY else f" at {place}"
            )


def surface():
    return {*flags(), *keys(), *arguments(), *(f"azmat.{name}" for name in azmat.__all__)}


@pytest.mark.parametrize("record", ["surface.txt", "0.2.0/surface.txt"])
def test_no_released_name_flag_or_parameter_is_gone(record):
    assert set((HERE / record).read_text().splitlines()) - surface() == set()


def test_a_model_of_format_1_gives_the_scores_that_it_gave():
    """It was trained on the model-labelled sample."""
    recorded = json.loads((HERE / "static-1.json").read_text())
    scores = azmat.load(HERE / "static-1.azmat").score([(a, b) for a, b, _ in recorded])
    assert scores == pytest.approx([score for _, _, score in recorded], abs=1e-3)


def test_a_model_from_a_later_release_is_refused(tmp_path):
    write_arrays(tmp_path / "later.azmat", {"manifest": np.zeros(1)}, MODEL_FORMAT + 1)
    assert "manifest" in read_arrays(tmp_path / "later.azmat", MODEL_FORMAT + 1)
    with pytest.raises(azmat.AzmatError, match=r"later\.azmat.*[Uu]pgrade"):
        azmat.load(tmp_path / "later.azmat")


@pytest.mark.parametrize(
    "name", ["static-1", "contextual-1", "trained-SUGA.azmat", "trained-contextual.azmat"]
)
def test_the_first_releases_models_give_the_scores_that_they_gave(name):
    rows = list(map(json.loads, (HERE / "0.1.0/scores.jsonl").read_text().splitlines()))
    model = azmat.load(HERE / "0.1.0" / name if name.endswith(".azmat") else name)
    scores = model.score([(row["a"], row["b"]) for row in rows])
    assert scores == pytest.approx([row[name] for row in rows], abs=1e-3)


@pytest.mark.parametrize("name", ["static", "contextual", "encoder-cosine", "adapted", "mixture"])
def test_the_second_releases_models_give_the_scores_that_they_gave(name):
    """`adapted` is from `train --from static`, and `mixture` from a plug-in with a fit step."""
    folder = HERE / "0.2.0"
    rows = list(map(json.loads, (folder / "scores.jsonl").read_text().splitlines()))
    composer = folder / "mixture.py" if name == "mixture" else None
    model = azmat.load(folder / f"{name}.azmat", composer=composer)
    scores = model.score([(row["a"], row["b"]) for row in rows])
    assert scores == pytest.approx([row[name] for row in rows], abs=1e-3)


def test_the_imports_that_the_second_releases_docs_show_still_work():
    for name in (HERE / "0.2.0/imports.txt").read_text().split():
        assert callable(pkgutil.resolve_name(name)), name


def test_the_imports_that_the_first_releases_docs_show_still_work():
    from azmat.compose.plugin import Plugin
    from azmat.trees.parsers import open_parser
    from azmat.vectors.store import open_store

    vectors = open_store(str(fetch_vectors("en_core_web_lg")))
    assert vectors.lookup(["tiger", "zzqx"])[1].tolist() == [True, False]
    composer = Plugin(HERE.parents[1] / "workflow/composers/dilation.py", vectors, seed=0)
    [sentence] = open_parser(fetch_spacy_model()).parse(["The red ball rolls"])
    [nodes] = composer.compose([sentence], [sentence.gcg])
    assert nodes.shape == (7, 300)
