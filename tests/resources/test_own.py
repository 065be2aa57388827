"""A user's own resources, in the download stages and outside the pipeline."""

import os
from pathlib import Path

import pytest

from azmat.datasets import sample
from azmat.errors import AzmatError
from azmat.experiment.stages import datasets, install
from azmat.experiment.stages.layout import PARSER, RAW, SEMEVAL, VECTORS, Job
from azmat.files import PARTIAL, identify
from azmat.systems.resources import adopt
from azmat.vectors.store import open_store
from tests.resources.loopback import write_files


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "a.txt": b"cat 1 0\n",
        "b.vec": b"1 3\ndog 0 1 0\n",
        "package/model-1.0/config.cfg": b"[nlp]",
        "package/model-1.0/meta.json": b"{}",
        "package/model-1.0/.DS_Store": b"",
        "export/onnx/model.onnx": b"graph",
        "export/tokenizer.json": b"{}",
    }
    write_files(tmp_path, files)


def install_vectors(**subsystems):
    files = {"a": Path("a.txt"), "b": Path("b.vec")}
    install.run_install(Job({"vectors": subsystems}, ("vectors",), files=files))


def test_each_subsystem_has_its_store_and_unused_ones_go():
    install_vectors(default="a", U="a", G="b")
    assert [open_store(VECTORS / name).dimensions for name in "ab"] == [2, 3]
    install_vectors(default="b")
    assert [store.name for store in VECTORS.iterdir()] == ["b"]


def test_a_bad_file_leaves_the_earlier_stores():
    install_vectors(default="a")
    Path("b.vec").write_text("2 3\ndog 0 1 0\n")
    with pytest.raises(AzmatError, match=r"b\.vec, line 2"):
        install_vectors(default="a", G="b")
    assert [path.name for path in VECTORS.iterdir()] == ["a"]
    assert not list(VECTORS.parent.rglob(f"*{PARTIAL}"))


def test_the_pipeline_and_adopt_agree_whatever_the_file_is_called():
    install_vectors(default="a")
    parser = {"backend": "spacy", "model": "mine"}
    install.run_install(Job({"parser": parser}, ("parser",), files={"mine": Path("package")}))
    install.run_install(
        Job({"contextual": {"encoder": "mine"}}, ("encoder",), files={"mine": Path("export")})
    )
    given = [("vectors", "a.txt", VECTORS / "a"), ("parser", "package", PARSER)]
    for role, name, installed in [*given, ("encoder", "export", RAW / "encoder")]:
        assert identify(adopt(role, Path(name).rename(f"moved {role}"))) == identify(installed)
        assert adopt(role, installed) == installed
    assert {f.name for f in PARSER.iterdir()} == {"config.cfg", "meta.json", "azmat-resource.json"}


def test_a_file_is_hashed_once_and_an_edit_is_noticed(monkeypatch):
    monkeypatch.setattr("azmat.files.SETTLED_SECONDS", -1)
    path = Path("a.txt")
    adopt("vectors", path)  # The store that this makes is read once too, on its next use.
    first, before = adopt("vectors", path), path.stat()
    with monkeypatch.context() as patch:
        patch.delattr("azmat.files.file_digest")
        assert adopt("vectors", path) == first
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_text("cat 2 0\n")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert open_store(adopt("vectors", path)).matrix.tolist() == [[2, 0]]


def test_an_edited_resource_cannot_keep_its_identity():
    folder = adopt("encoder", Path("export"))
    (folder / "model.onnx").write_text("tuned")
    with pytest.raises(AzmatError, match="has changed"):
        adopt("encoder", folder)
    with pytest.raises(AzmatError, match="has changed"):
        install.run_install(
            Job({"contextual": {"encoder": "mine"}}, ("encoder",), files={"mine": folder})
        )


@pytest.mark.parametrize(
    ("role", "path", "message"),
    [
        ("vectors", "export", "not a vector store"),
        ("vectors", "absent.txt", "no such file"),
        ("parser", "export", "not a parser's folder"),
        ("encoder", "package", r"has no tokenizer\.json"),
        ("wordnet", "package", "cannot be replaced"),
    ],
)
def test_the_wrong_thing_is_named(role, path, message):
    with pytest.raises(AzmatError, match=f"^{path}: .*{message}"):
        adopt(role, Path(path))


def test_a_model_of_the_other_back_end_is_refused():
    job = Job(
        {"parser": {"backend": "stanza", "model": "mine"}}, ("parser",), {"mine": Path("package")}
    )
    with pytest.raises(AzmatError, match=r"spacy model, but parser\.backend is stanza"):
        install.run_install(job)


def test_the_sample_needs_no_download(server):
    datasets.run_download(Job({}, ("semeval",), module=sample, declared={"used": True}))
    assert identify(SEMEVAL).name == "sample"
    assert list(SEMEVAL.glob("STS2015-gold/STS.input.*.txt"))
    assert not server.requests
