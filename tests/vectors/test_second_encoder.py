"""all-mpnet-base-v2, from PyTorch's exporter, against sentence-transformers itself."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import azmat
from azmat.errors import AzmatError
from azmat.resources.hub_models import ENCODERS
from azmat.vectors.encoder import Encoder

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("mpnet")]

EXPORTER = (
    "onnx-ir==1.2.0 onnxscript==0.7.2 safetensors==0.8.0 sentence-transformers==6.3.0 "
    "tokenizers==0.23.3 transformers==5.27.1"
)
TEXTS = ["A dog runs across the field.", "Zoë's café opens at 7", "Hi"]
SAMPLE = Path(azmat.__file__).parent / "datasets" / "sample_data"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mpnet")
    install = ["-m", "pip", "install", "-q", "--no-deps", "--no-compile", "--target", "libraries"]
    subprocess.run([sys.executable, *install, *EXPORTER.split()], cwd=folder, check=True)
    script = Path(__file__).with_name("export_encoder.py")
    subprocess.run(
        [sys.executable, script, "sentence-transformers/all-mpnet-base-v2", folder, *TEXTS],
        env=os.environ | {"PYTHONPATH": str(folder / "libraries")},
        check=True,
    )
    assert (folder / "export" / "model.onnx.data").stat().st_size > 400e6
    return folder


@pytest.mark.parametrize("mode", ["mean", "cls", "max", "lasttoken", "weightedmean"])
def test_its_vectors_are_its_makers(made, mode, tmp_path, caplog):
    export = shutil.copytree(made / "export", tmp_path / "export", copy_function=os.symlink)
    shutil.rmtree(export / "1_Pooling")
    shutil.copytree(made / mode, export / "1_Pooling")
    ENCODERS.copy(export, tmp_path / "prepared")
    encoder, expected = Encoder(tmp_path / "prepared"), np.load(made / "expected.npz")
    np.testing.assert_allclose(encoder.sentence_vectors(TEXTS), expected[mode], atol=1e-5)
    np.testing.assert_allclose(
        encoder.encode(TEXTS)[0].embeddings, expected["input_layer"], atol=1e-5
    )
    assert not caplog.text
    shutil.rmtree(tmp_path / "prepared")


def test_a_model_is_trained_on_it_and_scores_with_it_alone(made, tmp_path):
    given, gold = (SAMPLE / "STS2012-train" / f"STS.{it}.newswire.txt" for it in ("input", "gs"))
    rows = zip(*(it.read_text("utf-8").splitlines() for it in (given, gold)), strict=True)
    (tmp_path / "rated.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in rows), "utf-8")
    model, export = tmp_path / "mine.azmat", made / "export"
    options = ["--system", "contextual", "--encoder", export, "-o", model]
    command = [sys.executable, "-m", "azmat", "train", tmp_path / "rated.tsv", *options]
    subprocess.run(command, check=True)
    pairs = [(TEXTS[0], "A dog is running over a meadow."), (TEXTS[0], "Shares fell on Monday.")]
    near, far = azmat.load(model, encoder=export).score(pairs)
    assert near > far + 2
    with pytest.raises(AzmatError, match="trained with the encoder own-encoder"):
        azmat.load(model, encoder="all-MiniLM-L6-v2")
