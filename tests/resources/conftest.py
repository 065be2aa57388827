"""Every test here has an empty cache and mirror, and reaches only its own server and clients."""

import sys
import threading

import pytest
from huggingface_hub import constants

from azmat.datasets import semeval
from azmat.resources import sources, word_vectors, wordnet
from azmat.trees.parsers import corenlp
from tests.resources.hub import Hub
from tests.resources.loopback import Server


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        monkeypatch.setenv("AZMAT_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("AZMAT_MIRROR", str(tmp_path / "mirror"))
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(semeval, "GITHUB", f"{server.url}/github")
        monkeypatch.setattr(word_vectors, "RELEASES", f"{server.url}/releases")
        monkeypatch.setattr(corenlp, "DOWNLOAD", f"{server.url}/stanford/corenlp.zip")
        monkeypatch.setattr(word_vectors, "STANFORD", f"{server.url}/stanford")
        monkeypatch.setattr(wordnet, "PRINCETON", f"{server.url}/princeton")
        monkeypatch.setattr(wordnet, "NLTK", f"{server.url}/nltk")
        monkeypatch.setattr(wordnet, "INSTALLED", tmp_path / "installed")
        monkeypatch.setattr(sources, "PAUSES", (0, 0, 0))
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """Hugging Face's client reads its settings when imported, so they are set in both places."""
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.005,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        for name in ("HF_TOKEN", "HF_TOKEN_PATH", "HF_HUB_CACHE", "HF_HUB_OFFLINE"):
            monkeypatch.delenv(name, raising=False)
        settings = {
            "ENDPOINT": hub.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": hub.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hf" / "hub"),
            "HF_TOKEN_PATH": str(tmp_path / "hf" / "token"),
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_OFFLINE": False,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        yield hub
        hub.shutdown()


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
