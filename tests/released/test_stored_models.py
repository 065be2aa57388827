"""What a release stored still opens, and gives the scores that it gave.

The files beside this one record each release. Add to them; never regenerate them.
"""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import azmat
from azmat.artifacts import read_arrays, write_arrays
from azmat.systems.model_file import MODEL_FORMAT

HERE = Path(__file__).parent
# A mended reading of text applies to stored models too. These words are now left as they are
# written, since their American spellings are rare or ambiguous.
MENDED = re.compile(r"^Archaeologists have uncovered|^A grey cat|changing the tyre")


def rescored(release, name):
    """A release's recorded rows, and how far its model's score of each has moved."""
    folder = HERE / release
    rows = list(map(json.loads, (folder / "scores.jsonl").read_text().splitlines()))
    composer = folder / "mixture.py" if name == "mixture" else None
    model = azmat.load(folder / f"{name}.azmat", composer=composer)
    scores = model.score([(row["a"], row["b"]) for row in rows])
    return rows, abs(scores - [row[name] for row in rows])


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
    rows, changes = rescored("0.2.0", name)
    mended = np.array([bool(MENDED.search(row["a"])) for row in rows])
    assert mended.sum() == 3
    assert changes[~mended].max() < 1e-3
    assert changes[mended].max() < (1e-3 if name in ("encoder-cosine", "mixture") else 0.06)


@pytest.mark.parametrize(
    "name", ["static", "contextual", "entailment", "encoder-cosine", "adapted", "mixture"]
)
def test_the_third_releases_models_give_the_scores_that_they_gave(name):
    """`adapted` is from `train --from entailment`, on the model-labelled sample."""
    _, changes = rescored("0.3.0", name)
    if name in ("static", "mixture"):
        assert changes.max() < 1e-3
    else:  # In 8 bits, another processor may round a token the other way.
        assert changes.mean() < 0.02 and changes.max() < 0.2
