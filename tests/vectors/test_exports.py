"""Exports that are not run the usual way, made from the real default encoder."""

import json
import shutil

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import azmat
from azmat.errors import AzmatError
from azmat.files import identify
from azmat.resources.hub_models import fetch_encoder
from azmat.systems.resources import adopt
from azmat.systems.system import untrained
from azmat.vectors.encoder import Encoder
from azmat.vectors.graph import named_input_layer, read_model, traced_input_layer
from tests.resources.loopback import write_files

TEXTS = ["A dog runs.", "The cat sleeps on a mat."]
MODULES = [
    {"path": "", "type": "sentence_transformers.models.Transformer"},
    {"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"},
]
CLS = {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}


@pytest.fixture(scope="module")
def default():
    return fetch_encoder("all-MiniLM-L6-v2")


@pytest.fixture
def export(default, tmp_path, monkeypatch):
    """Writes an export with the default's tokenizer, and its model or else ``model``."""
    monkeypatch.setenv("AZMAT_CACHE", str(tmp_path / "cache"))

    def write(configs=None, model=None, **saving):
        files = {path: json.dumps(it).encode() for path, it in (configs or {}).items()}
        folder = write_files(tmp_path / "export", files | {"onnx/README": b""})
        shutil.copy(default / "tokenizer.json", folder)
        if model:
            onnx.save(model, folder / "onnx/model.onnx", **saving)
        else:
            (folder / "onnx/model.onnx").symlink_to(default / "model.onnx")
            shutil.copy(default / "config.json", folder)
        return folder

    return write


def lookup_model():
    """An encoder of one layer, a table of token vectors."""
    table = np.random.default_rng(0).normal(size=(30522, 4)).astype(np.float32)
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "lookup",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["n", "t"])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, ["n", "t", 4])],
        [numpy_helper.from_array(table, "table")],
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def test_a_usual_export_keeps_the_checksum_of_its_three_files(export, default):
    mean = {"pooling_mode_cls_token": False, "pooling_mode_mean_tokens": True}
    folder = export({"modules.json": MODULES, "1_Pooling/config.json": mean})
    assert identify(adopt("encoder", folder)).sha256 == identify(default).sha256


def test_cls_pooling_is_followed_but_not_for_a_model_made_without_it(export, default, tmp_path):
    folder = export({"modules.json": MODULES, "1_Pooling/config.json": CLS})
    a, b = (it.states for it in Encoder(default).encode(TEXTS))
    first, mean = cosine(a[0], b[0]), cosine(a.mean(axis=0), b.mean(axis=0))
    assert abs(first - mean) > 0.1
    assert azmat.load("encoder-cosine", encoder=folder).score([TEXTS]) == pytest.approx(
        [first], abs=1e-5
    )
    # The first release gave this folder the checksum of its three files, which is the default's.
    untrained("encoder-cosine", {"encoder": default}).save(tmp_path / "old.azmat")
    old = azmat.load(tmp_path / "old.azmat", encoder=folder)
    assert old.score([TEXTS]) == pytest.approx([mean], abs=1e-5)


@pytest.mark.parametrize(
    ("configs", "left_out"),
    [
        ({"modules.json": [MODULES[0], {"path": "2", "type": "models.Dense"}]}, "Dense module"),
        ({"1_Pooling/config.json": {"pooling_mode": ["cls", "max"]}}, "pooling by cls and max"),
        ({"modules.json": MODULES}, "pooling by its missing 1_Pooling/config.json"),
    ],
)
def test_what_is_not_followed_is_said(export, caplog, configs, left_out):
    Encoder(adopt("encoder", export(configs, lookup_model())))
    assert f"left out: {left_out}" in caplog.text
    assert "its last layer stands in" in caplog.text


def test_an_input_layer_of_another_width_is_not_used(export, caplog):
    folder = export()
    (folder / "config.json").write_text('{"embedding_size": 128, "hidden_size": 384}')
    [encoded] = Encoder(adopt("encoder", folder)).encode(TEXTS[:1])
    np.testing.assert_array_equal(encoded.embeddings, encoded.states)
    assert "its last layer stands in" in caplog.text


def test_a_layer_after_attention_is_not_taken_for_the_input_layer():
    steps = [("Gather", "input_ids", "a"), ("MatMul", "a", "b"), ("LayerNormalization", "b", "c")]
    nodes = [helper.make_node(kind, [given, "weights"], [made]) for kind, given, made in steps]
    assert traced_input_layer(helper.make_graph(nodes, "late", [], [])) is None
    nodes[1].op_type = "Add"
    assert traced_input_layer(helper.make_graph(nodes, "early", [], [])) == "c"


@pytest.mark.parametrize("location", ["model.onnx.data", "model.onnx_data"])
def test_weights_beside_the_model_come_with_it(export, default, location, caplog):
    model = read_model(default / "model.onnx")
    assert named_input_layer(model.graph)
    folder = export(model=model, save_as_external_data=True, location=location)
    found, expected = (Encoder(it).encode(TEXTS)[1] for it in (adopt("encoder", folder), default))
    np.testing.assert_allclose(found.states, expected.states, atol=1e-5)
    np.testing.assert_allclose(found.embeddings, expected.embeddings, atol=1e-5)
    assert not caplog.text
    (folder / "onnx" / location).unlink()
    with pytest.raises(AzmatError, match=f"has no {location} beside model.onnx"):
        adopt("encoder", folder)


def test_weights_outside_the_export_are_refused(export):
    folder = export(model=lookup_model(), save_as_external_data=True, location="weights")
    model = read_model(folder / "onnx/model.onnx")
    model.graph.initializer[0].external_data[0].value = "../tokenizer.json"
    (folder / "onnx/model.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(AzmatError, match="outside its folder"):
        adopt("encoder", folder)


@pytest.mark.parametrize("modules", [{"a": 1}, [{"path": ""}], [{"type": 3}]], ids=str)
def test_a_malformed_list_of_modules_is_named(export, modules):
    with pytest.raises(AzmatError, match=r"modules\.json .* malformed"):
        adopt("encoder", export({"modules.json": modules}, lookup_model()))
