"""Every test here has an empty cache and mirror, and reaches only its own server and clients."""

import sys
import threading

import pytest

from azmat.datasets import semeval
from azmat.resources import download, spacy_model, word_vectors, wordnet
from tests.resources.loopback import Server


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        monkeypatch.setenv("AZMAT_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("AZMAT_MIRROR", str(tmp_path / "mirror"))
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HF_ENDPOINT", f"{server.url}/hub/")
        monkeypatch.setattr(semeval, "GITHUB", f"{server.url}/github")
        monkeypatch.setattr(spacy_model, "RELEASES", f"{server.url}/releases")
        monkeypatch.setattr(word_vectors, "STANFORD", f"{server.url}/stanford")
        monkeypatch.setattr(wordnet, "PRINCETON", f"{server.url}/princeton")
        monkeypatch.setattr(wordnet, "NLTK", f"{server.url}/nltk")
        monkeypatch.setattr(wordnet, "INSTALLED", tmp_path / "installed")
        monkeypatch.setattr(download, "PAUSES", (0, 0, 0))
        yield server
        server.shutdown()


@pytest.fixture
def mirror(tmp_path):
    return tmp_path / "mirror"


@pytest.fixture
def client(tmp_path):
    """Put a stand-in for a package client on PATH. Its script sees ``args``."""

    def install(name, script):
        path = tmp_path / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.with_suffix(".py").write_text(f"import shutil, sys\nargs = sys.argv[1:]\n{script}\n")
        path.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{path}.py" "$@"\n')
        path.chmod(0o755)

    return install
