"""The entailment model, against the logits that `transformers` gives for the same checkpoint."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from azmat.errors import AzmatError
from azmat.files import identify
from azmat.systems.resources import DEFAULTS, adopt, fetch
from azmat.vectors.entailer import CONTRADICTION, ENTAILMENT, Entailer

FILLER = " ".join(f"Guest number {n} ordered a cup of tea." for n in range(20))
PAIRS = [
    ("A man is playing a guitar.", "A person makes music."),
    ("The café was shut.", "The café was open."),
    # Far enough apart for DeBERTa's logarithmic buckets.
    (f"The cook dropped a plate. {FILLER}", "A dish was broken."),
]
LOGITS = {
    "nli-deberta-v3-xsmall": [
        [3.552, -0.535, -4.63],
        [-2.912, -2.654, 5.152],
        [1.976, 0.318, -3.158],
    ],
    "cross-encoder/nli-MiniLM2-L6-H768": [
        [3.786, -0.217, -4.058],
        [-2.479, -2.048, 4.791],
        [-0.53, -0.708, 1.094],
    ],
}


@pytest.fixture(scope="module")
def folder():
    return fetch("entailer", DEFAULTS["entailer"])


@pytest.fixture(scope="module")
def entailer(folder):
    return Entailer(folder)


@pytest.mark.parametrize(
    "name",
    [
        "nli-deberta-v3-xsmall",
        pytest.param("cross-encoder/nli-MiniLM2-L6-H768", marks=pytest.mark.slow),
    ],
)
def test_the_graph_gives_the_makers_logits(name):
    logits = Entailer(fetch("entailer", name), bits=32).judge(PAIRS).logits
    np.testing.assert_allclose(logits, LOGITS[name], atol=2e-3)


def test_eight_bits_change_them_little(entailer):
    np.testing.assert_allclose(entailer.judge(PAIRS).logits, LOGITS[DEFAULTS["entailer"]], atol=0.4)


def test_a_verdict_does_not_depend_on_its_batch(entailer):
    alike = [("A dog runs.", "A cat runs."), ("A boy sings.", "A girl sings."), PAIRS[0]]
    together = entailer.judge(alike)
    for row, pair in enumerate(alike):
        np.testing.assert_array_equal(entailer.judge([pair]).states[0], together.states[row])


def test_the_end_of_a_long_text_is_read(entailer):
    story = f"{FILLER} {FILLER} {FILLER} At last the cook closed the kitchen."
    said, denied = "The cook closed the kitchen.", "The cook did not close the kitchen."
    logits = entailer.judge([(story, said), (said, f"{said} " * 100 + denied * 15)]).logits
    assert logits.argmax(axis=1).tolist() == [ENTAILMENT, CONTRADICTION]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id2label": {0: "spam", 1: "ham"}}, r'its labels are \["spam", "ham"\]'),
        ({"conv_kernel_size": 3}, "its conv_kernel_size is 3"),
        ({"pos_att_type": ["c2p"]}, "its pos_att_type"),
        ({"model_type": "bert", "position_embedding_type": "relative_key"}, "'relative_key'"),
    ],
)
def test_a_classifier_of_another_kind_is_refused(folder, tmp_path, change, message):
    config = json.loads((folder / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | change))
    (tmp_path / "model.safetensors").symlink_to(folder / "model.safetensors")
    with pytest.raises(AzmatError, match=message):
        Entailer(tmp_path)


def test_a_copy_of_the_checkpoint_is_the_same_resource(folder, tmp_path):
    for name in ("config.json", "tokenizer.json"):
        (tmp_path / name).symlink_to(folder / name)
    with pytest.raises(AzmatError, match=r"has no model\.safetensors"):
        adopt("entailer", tmp_path)
    (tmp_path / "model.safetensors").symlink_to(folder / "model.safetensors")
    assert identify(adopt("entailer", tmp_path)).sha256 == identify(folder).sha256


def test_running_a_model_leaves_no_telemetry_in_a_fresh_home(tmp_path):
    code = (
        "import sys, pathlib, azmat.vectors.encoder as module;"
        "module.Encoder(pathlib.Path(sys.argv[1])).encode(['A dog runs.'])"
    )
    # ONNX Runtime keeps quiet where it sees the variables of a CI service, so none are passed.
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    command = [sys.executable, "-c", code, fetch("encoder", DEFAULTS["encoder"])]
    subprocess.run(command, env=environment, check=True)
    assert list(tmp_path.rglob("*")) == []
