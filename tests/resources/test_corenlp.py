"""CoreNLP's sources, with small stand-ins for its jars. tests/trees fetches the real ones."""

import hashlib
import io
import zipfile

import pytest

from azmat.errors import AzmatError
from azmat.files import STAMP
from azmat.resources.pinning import Pin
from azmat.trees.parsers import corenlp
from azmat.trees.parsers.corenlp import MODELS, NAME, fetch_corenlp
from tests.resources.loopback import write_files

NEEDED = {f"{NAME}.jar": b"classes", "edu/grammar.gz": b"rules"}


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


JARS = {
    f"{NAME}.jar": b"classes",
    MODELS: zipped({"edu/grammar.gz": b"rules", "edu/ner.gz": b"not needed"}),
}
DOWNLOAD = zipped({f"{NAME}/{name}": data for name, data in JARS.items()})


@pytest.fixture(autouse=True)
def pins(monkeypatch):
    pins = [Pin(path, len(it), hashlib.sha256(it).hexdigest()) for path, it in NEEDED.items()]
    monkeypatch.setattr(corenlp, "read_pins", lambda _: pins)


def fetched():
    folder = fetch_corenlp()
    files = (it for it in folder.rglob("*") if it.is_file() and it.name != STAMP)
    return {it.relative_to(folder).as_posix(): it.read_bytes() for it in files}


@pytest.mark.parametrize("files", [NEEDED, JARS, {f"{NAME}.zip": DOWNLOAD}])
def test_only_the_needed_files_are_kept_from_the_mirror(files, mirror, server):
    write_files(mirror / "corenlp", files)
    assert fetched() == NEEDED
    assert not server.requests


def test_maven_is_asked_for_both_jars(client, server, tmp_path):
    write_files(tmp_path / "maven", JARS)
    jars = {corenlp.ARTIFACT: f"{NAME}.jar", f"{corenlp.ARTIFACT}:jar:models": MODELS}
    client(
        "mvn",
        "given = dict(it[2:].split('=') for it in args if it.startswith('-D'))\n"
        f"jar = {jars!r}[given['artifact']]\n"
        f"shutil.copy({str(tmp_path / 'maven')!r} + '/' + jar, given['outputDirectory'])",
    )
    assert fetched() == NEEDED
    assert not server.requests


def test_other_bytes_are_passed_over_for_the_makers_download(mirror, server, capsys):
    write_files(mirror / "corenlp", JARS | {MODELS: zipped({"edu/grammar.gz": b"rulez"})})
    server.files["/stanford/corenlp.zip"] = DOWNLOAD
    assert fetched() == NEEDED
    assert "edu/grammar.gz has the wrong checksum" in capsys.readouterr().err


def test_every_failure_is_named(mirror):
    write_files(mirror / "corenlp", JARS | {MODELS: JARS[MODELS][:50]})
    with pytest.raises(AzmatError, match=r"(?s)is damaged.*mvn is not on PATH.*404.*by hand"):
        fetch_corenlp()
