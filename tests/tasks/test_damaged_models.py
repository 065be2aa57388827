"""Whatever is wrong with a model file, the user gets a message, and gets it cheaply."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import azmat
from azmat.artifacts import read_arrays, write_arrays
from azmat.errors import AzmatError
from azmat.runtime.locate import PRETRAINED
from azmat.systems.model_file import ModelFile

STATIC, FIRST = PRETRAINED / "static.azmat", PRETRAINED / "static-1.azmat"
SUGA = Path(__file__).parents[1] / "released/0.1.0/trained-SUGA.azmat"


def edited(folder, source, arrays=None, **fields):
    content = read_arrays(source)
    manifest = json.loads(content["manifest"].tobytes())
    manifest["settings"] |= fields.pop("settings", {})
    content["manifest"] = np.frombuffer(json.dumps(manifest | fields).encode(), np.uint8)
    write_arrays(folder / "bad.azmat", content | (arrays or {}))
    return folder / "bad.azmat"


def nested(depth):
    return {"in": nested(depth - 1)} if depth else {}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"arrays": {"mean": np.full(300, np.nan)}}, "'mean' holds NaN"),
        ({"arrays": {"axes": np.full((300, 300), np.inf)}}, "'axes' holds infinity"),
        ({"arrays": {"seen_pairs": np.array(["x"])}}, "not a list of digests"),
        ({"settings": {"top": float("nan")}}, "NaN is not a finite number"),
        ({"provenance": nested(200)}, "nested over 100 deep"),
        ({"arrays": {"manifest": np.frombuffer(b"[" * 100_000, np.uint8)}}, "nested over 100"),
        ({"name": "static\x1b[31m"}, "control characters"),
        ({"settings": {"curves": {"\x9b31m": 1}}}, "control characters"),
        ({"resources": {"parser": {"name": 1, "sha256": 2}}}, "no readable manifest"),
    ],
)
def test_what_is_refused_on_reading(tmp_path, changes, cause):
    with pytest.raises(AzmatError, match=rf"bad\.azmat: .*{cause}") as error:
        ModelFile.read(edited(tmp_path, STATIC, **changes))
    assert str(error.value).isprintable()


def test_a_windows_path_is_no_control_character(tmp_path):
    path = edited(tmp_path, STATIC, settings={"reads": "C:\\bin\\u001b"})
    assert ModelFile.read(path).settings["reads"] == "C:\\bin\\u001b"


@pytest.mark.parametrize(
    ("kind", "shape", "stored", "cause"),
    [
        ("<f8", (10**14,), 8, "damaged"),
        ("<f8", (10**30,), 8, "damaged"),
        ("<U0", (10**12,), 0, "damaged"),
        ("|u1", (101_000_000,), 101_000_000, "unpacks to over 100 MB"),
    ],
)
def test_a_huge_array_in_a_small_file(tmp_path, kind, shape, stored, cause):
    header = io.BytesIO()
    declared = {"descr": kind, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, declared)
    path = edited(tmp_path, STATIC, {"axes": np.zeros(1)})
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("more.npy", header.getvalue() + bytes(stored))
    with pytest.raises(AzmatError, match=cause):
        ModelFile.read(path)


@pytest.mark.parametrize(
    ("source", "changes"),
    [
        (STATIC, {"arrays": {"mean": np.zeros(1)}}),
        (STATIC, {"arrays": {"mean": np.zeros(7), "axes": np.eye(7)}}),
        (STATIC, {"arrays": {"mean": np.array(["x"] * 300)}}),
        (STATIC, {"settings": {"top": "five"}}),
        (STATIC, {"settings": {"features": None}}),
        (FIRST, {"settings": {"curves": {"constant": 0, "points": {"a": [[0, 1], [0]]}}}}),
        (FIRST, {"arrays": {"axes": np.zeros((3, 300))}}),
        (SUGA, {"arrays": {"weights/G leaf": np.zeros(5)}}),
        (SUGA, {"arrays": {"U/encoder_bias": np.zeros(1)}}),
        (SUGA, {"arrays": {"A/scales": np.ones(2)}}),
        (SUGA, {"settings": {"blocks": {"words": 10**9, "max_depth": 10**6}}}),
    ],
)
def test_parts_that_do_not_fit(tmp_path, source, changes):
    with pytest.raises(AzmatError, match=r"the model \S+ is (damaged|incomplete)"):
        azmat.load(edited(tmp_path, source, **changes)).score([("A dog runs.", "It rains.")])


def test_a_join_of_one_weight_is_not_stretched(tmp_path):
    path = edited(tmp_path, PRETRAINED / "entailment.azmat", {"join": np.zeros(1)})
    with pytest.raises(AzmatError, match="is damaged: the array 'join' has the shape"):
        azmat.load(path).score([("A dog runs.", "A dog is running.")])


def test_a_write_protected_model_is_kept(tmp_path):
    (path := tmp_path / "kept.azmat").write_text("kept")
    path.chmod(0o444)
    with pytest.raises(AzmatError, match="write-protected"):
        ModelFile.read(STATIC).save(path)
    assert path.read_text() == "kept"
