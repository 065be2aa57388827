import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from azmat import files
from azmat.files import PARTIAL, STAMP, identify
from azmat.resources.cache import cached, install
from azmat.resources.sources import mirror_folder
from azmat.runtime.locate import find_resources
from azmat.systems.model_file import ModelFile
from tests.resources.loopback import content


def build(folder):
    (folder / "model").write_text("weights")


def test_concurrent_fetches_build_once():
    builds = []

    def slow_build(folder):
        builds.append(folder)
        time.sleep(0.1)
        build(folder)

    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(lambda _: cached("thing", "1", slow_build), range(4)))
    assert len(builds) == 1
    assert identify(folder).name == "thing"


def test_a_failed_or_killed_build_leaves_nothing(tmp_path):
    def fail(folder):
        build(folder)
        raise OSError("full")

    with pytest.raises(OSError, match="full"):
        cached("thing", "1", fail)
    assert not list(tmp_path.rglob("model"))
    killed = tmp_path / "cache" / f".thing-1.0badf00d{PARTIAL}"
    killed.mkdir()
    assert (cached("thing", "1", build) / "model").read_text() == "weights"
    assert not killed.exists()


@pytest.mark.parametrize("damaged", ["model", STAMP])
def test_damage_in_the_cache_never_reaches_a_workspace(tmp_path, damaged):
    folder = cached("thing", "1", build)
    identity = identify(folder)
    (folder / damaged).write_text("rot")
    install(lambda: cached("thing", "1", build), tmp_path / "raw")
    copy = tmp_path / "raw" / "model"
    assert copy.read_text() == (folder / "model").read_text() == "weights"
    assert not copy.samefile(folder / "model")
    assert identify(tmp_path / "raw") == identity


@pytest.mark.parametrize("harm", ["cut", "zeroed", "deleted", "added"])
def test_any_change_is_mended_though_a_sound_resource_is_not_read_again(monkeypatch, harm):
    monkeypatch.setattr(files, "SETTLED_SECONDS", -1)
    model = cached("thing", "1", build) / "model"
    cached("thing", "1", pytest.fail)
    with monkeypatch.context() as patch:
        patch.setattr(files, "file_digest", pytest.fail)
        cached("thing", "1", pytest.fail)
    time.sleep(0.02)  # a tick of the file system's clock
    before = model.stat()
    if harm == "deleted":
        model.unlink()
    elif harm == "added":
        model.with_name("extra").touch()
    else:
        model.write_text("weig" if harm == "cut" else "we\0\0hts")
        os.utime(model, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert content(cached("thing", "1", build)) == {"model": b"weights"}


def test_a_damaged_copy_in_a_workspace_is_not_scored_with(tmp_path, monkeypatch, capsys):
    sound = cached("thing", "1", build)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("azmat.systems.resources.fetch", lambda *_: sound)
    install(lambda: sound, copy := tmp_path / "data/raw/wordnet")
    model = ModelFile("mine", "static", {}, {}, {"wordnet": identify(sound)}, {})
    assert find_resources(model, None) == {"wordnet": copy}
    (copy / "model").write_text("weig")
    assert find_resources(model, None) == {"wordnet": sound}
    assert f"{copy}: has changed" in capsys.readouterr().err


def test_the_default_mirror_lies_beside_the_workspace(tmp_path, monkeypatch):
    for folder in ("lab", "shared/mirror"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "lab")
    assert mirror_folder() == tmp_path / "mirror"
    monkeypatch.delenv("AZMAT_MIRROR")
    assert mirror_folder() == tmp_path / "shared" / "mirror"
