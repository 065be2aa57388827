"""Stanza's real downloader, against a server of our own."""

import hashlib
import json
from importlib import metadata

import pytest

from azmat.errors import AzmatError
from azmat.files import identify, sha256
from azmat.systems import resources as catalog
from azmat.trees.parsers.stanza import PROCESSORS, fetch
from tests.resources.loopback import write_files

NEEDED = [*PROCESSORS.split(","), "pretrain"]


def model(kind):
    return f"weights of {kind}".encode()


@pytest.fixture
def index(server, monkeypatch):
    common = pytest.importorskip("stanza.resources.common", reason="needs the stanza extra")
    monkeypatch.setattr(common, "DEFAULT_RESOURCES_URL", server.url)
    english = {"packages": {"default": dict.fromkeys([*PROCESSORS.split(","), "ner"], "tiny")}}
    for kind in [*NEEDED, "ner"]:
        english[kind] = {"tiny": {"md5": hashlib.md5(model(kind)).hexdigest()}}
        server.files[f"/en/{kind}/tiny.pt"] = model(kind)
    english["pos"]["tiny"]["dependencies"] = [{"model": "pretrain", "package": "tiny"}]
    index = {"en": english, "fr": {}, "url": server.url + "/{lang}/{filename}"}
    server.files[f"/resources_{common.DEFAULT_RESOURCES_VERSION}.json"] = json.dumps(index).encode()
    return index


def test_the_processors_and_their_dependencies_are_fetched_once(index, server):
    folder = fetch()
    found = {f.parent.name: f.read_bytes() for f in folder.glob("en/*/tiny.pt")}
    assert found == {kind: model(kind) for kind in NEEDED}
    server.requests.clear()
    assert catalog.fetch("parser", identify(folder).name) == folder
    assert not server.requests


def test_a_mirror_gives_the_same_identity(index, server, mirror, tmp_path, monkeypatch):
    downloaded = identify(fetch())
    files = {f"en/{kind}/tiny.pt": model(kind) for kind in [*NEEDED, "ner"]}
    # A later index: other models and packages have changed, and these have not.
    index["en"]["ner"]["tiny"]["md5"] = "retrained"
    index["en"]["pos"]["newer"] = {"md5": "another"}
    index["en"]["pos"]["tiny"]["alternate_md5"] = "a repackaging"
    index["en"]["packages"]["default"]["sentiment"] = "new"
    index["en"]["packages"]["default_fast"] = {"pos": "newer"}
    files["resources.json"] = json.dumps(index | {"fr": {"revised": True}}).encode()
    write_files(mirror / "stanza", files)
    monkeypatch.setenv("AZMAT_CACHE", str(tmp_path / "another"))
    server.requests.clear()
    assert identify(fetch()) == downloaded
    assert not server.requests


def test_the_first_releases_name_still_gives_its_checksum(index, tmp_path):
    files = {f"en/{kind}/tiny.pt": model(kind) for kind in NEEDED}
    whole = json.dumps({"en": index["en"]}, indent=1, sort_keys=True) + "\n"
    write_files(tmp_path / "released", files | {"resources.json": whole.encode()})
    name = "stanza-en-" + metadata.version("stanza").rpartition(".")[0]
    assert identify(catalog.fetch("parser", name)).sha256 == sha256(tmp_path / "released")


def test_damaged_models_are_refused_and_sound_ones_not_fetched_twice(index, server, mirror):
    files = {f"en/{kind}/tiny.pt": b"rot" for kind in NEEDED}
    write_files(mirror / "stanza", files | {"resources.json": json.dumps(index).encode()})
    server.files["/en/depparse/tiny.pt"] = b"<html>Busy</html>"
    with pytest.raises(AzmatError, match=r"(?s)not have the checksum.*md5 for.*by hand"):
        fetch()
    server.files["/en/depparse/tiny.pt"] = model("depparse")
    assert (fetch() / "en/depparse/tiny.pt").read_bytes() == model("depparse")
    assert server.requests.count(("/en/tokenize/tiny.pt", None)) == 1


def test_models_of_another_version_are_not_swapped_in(index):
    with pytest.raises(AzmatError, match="needs that version of Stanza"):
        catalog.fetch("parser", "stanza-en-1.2")


def test_the_missing_extra_names_itself(monkeypatch):
    def absent(name):
        raise metadata.PackageNotFoundError(name)

    monkeypatch.setattr(metadata, "version", absent)
    with pytest.raises(AzmatError, match=r"\.\[stanza\]"):
        fetch()
