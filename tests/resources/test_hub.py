"""Encoders by name, through Hugging Face's real client."""

import os
import shutil
import subprocess
import sys

import pytest

from azmat.errors import AzmatError
from azmat.files import STAMP, Identity, identify, stamp
from azmat.resources import hub_models
from azmat.resources.cache import install_own
from azmat.resources.hub_models import ENCODERS, fetch_encoder
from azmat.runtime.locate import find_resources
from azmat.systems import resources as catalog
from azmat.systems.model_file import ModelFile
from tests.resources.loopback import content, pins_of, write_files

FILES = {"model.onnx": b"graph", "tokenizer.json": b"{}"}
LATER = FILES | {"model.onnx": b"tuned"}
CLS = {"1_Pooling/config.json": b'{"pooling_mode_cls_token": true}'}


def encoder_for(identity):
    model = ModelFile("mine", "contextual", {}, {}, {"encoder": identity}, {})
    return find_resources(model, None)["encoder"]


@pytest.fixture
def new_machine(tmp_path):
    return lambda: [shutil.rmtree(tmp_path / name) for name in ("cache", "hf")]


@pytest.fixture
def default(hub, monkeypatch):
    monkeypatch.setattr(hub_models, "read_pins", lambda _: pins_of(FILES))
    hub.repository = ENCODERS.repository
    hub.commit({"onnx/model.onnx": b"graph", "tokenizer.json": b"{}"}, ENCODERS.revision)
    hub.commit(LATER)


def test_the_default_comes_from_its_pinned_revision(default):
    folder = fetch_encoder("all-MiniLM-L6-v2")
    assert content(folder) == FILES
    assert catalog.fetch("encoder", identify(folder).name) == folder


def test_damage_in_the_clients_cache_is_named(default, tmp_path):
    shutil.rmtree(fetch_encoder(ENCODERS.repository))
    blob = next((tmp_path / "hf").rglob("model.onnx")).resolve()
    blob.write_bytes(b"rot")
    with pytest.raises(AzmatError, match=f"wrong checksum.*delete {blob}"):
        fetch_encoder()
    blob.unlink()
    assert content(fetch_encoder(ENCODERS.repository)) == FILES


@pytest.mark.parametrize("marks_errors", [True, False])
def test_a_repository_stays_at_the_commit_first_fetched(hub, marks_errors, new_machine):
    first, hub.marks_errors = hub.commit(FILES), marks_errors
    identity = identify(fetch_encoder("lab/small"))
    assert identity.name == f"lab/small@{first}"
    hub.commit(LATER)
    hub.requests.clear()
    assert encoder_for(identity) == fetch_encoder("lab/small")
    assert not hub.requests
    new_machine()
    assert content(fetch_encoder("lab/small")) == LATER
    assert content(encoder_for(identity)) == FILES
    assert identify(fetch_encoder(identity.name)) == identity


def test_a_mirror_serves_a_model_that_names_a_commit(hub, mirror, new_machine):
    hub.commit(FILES)
    identity = identify(fetch_encoder("lab/small"))
    new_machine()
    hub.requests.clear()
    write_files(mirror / "encoders/lab/small", FILES)
    assert content(encoder_for(identity)) == FILES
    assert not hub.requests


def test_a_model_of_the_first_release_finds_its_encoder(hub, tmp_path):
    """That release named no commit, and took no notice of the pooling."""
    kept = write_files(tmp_path / "cache" / "lab--small-main", FILES)
    identity = stamp(kept, "lab/small")
    assert encoder_for(identity) == kept
    shutil.rmtree(kept)
    hub.commit(FILES | CLS)
    assert content(encoder_for(identity)) == FILES
    assert identify(fetch_encoder("lab/small")).sha256 != identity.sha256


def test_offline_an_encoder_comes_from_the_clients_cache(hub, tmp_path, monkeypatch):
    hub.commit(FILES | CLS)
    identity = identify(fetch_encoder("lab/small"))
    shutil.rmtree(tmp_path / "cache")
    hub.requests.clear()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert identify(fetch_encoder("lab/small")) == identity
    assert not hub.requests


def test_a_model_whose_encoder_cannot_be_had_names_the_one_that_needs_none(hub):
    with pytest.raises(AzmatError, match=r"(?s)put its .* --encoder.*--model static"):
        encoder_for(Identity("lab/absent", "0" * 64))


def test_a_rate_limit_is_waited_out(hub, monkeypatch):
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    hub.commit(FILES)
    hub.busy = 2
    assert content(fetch_encoder("lab/small")) == FILES
    assert max(pauses) >= 30


def test_a_private_repository_needs_the_token(hub, monkeypatch):
    hub.commit(FILES)
    hub.token = "made-up"
    with pytest.raises(AzmatError, match="set HF_TOKEN"):
        fetch_encoder("lab/small")
    monkeypatch.setenv("HF_TOKEN", hub.token)
    assert content(fetch_encoder("lab/small")) == FILES


def test_the_environment_names_the_endpoint_or_forbids_requests(hub):
    def run(**settings):
        code = "from azmat.resources.hub_models import fetch_encoder; fetch_encoder('lab/small')"
        environment = os.environ | settings
        return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)

    commit = hub.commit(FILES)
    assert b"HF_HUB_OFFLINE" in run(HF_HUB_OFFLINE="1").stderr
    assert not hub.requests
    assert f"pinned as lab/small@{commit}".encode() in run().stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [("lab/small", "an ONNX export is needed"), ("lab/small@v9", "has no revision v9")],
)
def test_what_a_repository_lacks_is_named(hub, name, message):
    hub.commit({"tokenizer.json": b"{}"})
    with pytest.raises(AzmatError, match=message):
        fetch_encoder(name)


@pytest.mark.parametrize("name", ["MiniLM", "../models", "a/b/c", "a/b@", "a/b@../c"])
def test_other_names_are_refused_without_a_request(name, hub):
    with pytest.raises(AzmatError, match="owner/name"):
        fetch_encoder(name)
    assert not hub.requests


def test_only_the_pinned_export_is_tried_in_eight_bits(default, tmp_path):
    wanted, export = identify(fetch_encoder()), fetch_encoder(ENCODERS.default)
    assert catalog.matching(export, wanted) == fetch_encoder()
    other = fetch_encoder(f"{ENCODERS.repository}@main")
    assert catalog.matching(other, wanted) is None
    assert len(list(tmp_path.glob(f"cache/{wanted.name}-*"))) == 1


def test_an_unstamped_copy_in_eight_bits_stays_so_in_a_workspace(default, tmp_path):
    copy = shutil.copytree(fetch_encoder(), tmp_path / "copy")
    (copy / STAMP).unlink()
    install_own("encoder", copy, ENCODERS.copy, tmp_path / "raw")
    assert identify(tmp_path / "raw").sha256 == identify(fetch_encoder()).sha256


def test_a_prepared_encoder_copied_to_the_mirror_keeps_its_pooling(hub, mirror, new_machine):
    hub.commit(FILES | CLS)
    prepared = fetch_encoder("lab/small")
    checksum = identify(prepared).sha256
    shutil.copytree(prepared, mirror / "encoders/lab/small")
    new_machine()
    assert identify(fetch_encoder("lab/small")).sha256 == checksum
