"""Each route to each resource, with small stand-ins for the pinned files."""

from pathlib import Path

import pytest

from azmat.datasets import semeval
from azmat.errors import AzmatError
from azmat.files import identify
from azmat.resources import word_vectors
from azmat.resources.pinning import read_pins
from azmat.resources.sources import Unavailable
from azmat.systems import resources as catalog
from azmat.vectors.store import open_store
from tests.resources.loopback import checksum, content, pins_of, under, write_files, zipped


class TestSemEval:
    @pytest.fixture
    def files(self, monkeypatch):
        files = {"STS2015-gold/STS.gs.x.txt": b"3\n", "ranking-2015.csv": b"run\t1\n"}
        monkeypatch.setattr(semeval, "read_pins", lambda _: pins_of(files))
        return files

    def test_the_mirror_comes_first(self, files, mirror, server):
        write_files(mirror / "semeval", files | {"notes.txt": b"not pinned"})
        assert content(semeval.fetch_semeval()) == files
        assert not server.requests

    def test_an_edited_mirror_is_reported_and_passed_over(self, files, mirror, server, capsys):
        write_files(mirror / "semeval", files | {"STS2015-gold/STS.gs.x.txt": b"4\n"})
        for path, data in files.items():
            server.files[semeval.upstream_url(path).removeprefix(server.url)] = data
        assert content(semeval.fetch_semeval()) == files
        output = capsys.readouterr()
        assert "STS.gs.x.txt has the wrong checksum" in output.err
        assert not output.out

    def test_with_no_source_it_says_how_to_supply_it(self, mirror):
        with pytest.raises(Unavailable, match="by hand") as error:
            semeval.fetch_semeval()
        for hint in (f"as {mirror / 'semeval'}", "HTTP 404", "AZMAT_MIRROR"):
            assert hint in str(error.value)

    def test_pins_and_addresses_are_the_labs(self, shared, monkeypatch):
        monkeypatch.setattr(semeval, "GITHUB", "https://raw.githubusercontent.com")
        ours = [
            f"semeval/{p.path}\t{p.size}\t{p.sha256}\t{semeval.upstream_url(p.path)}"
            for p in read_pins(Path(semeval.__file__).parent / semeval.ASSETS[0])
        ]
        assert ours == (shared / "mirror" / "SOURCES.tsv").read_text().splitlines()[1:]


class TestSpacyModel:
    @pytest.fixture
    def files(self, monkeypatch):
        files = {"config.cfg": b"[nlp]", "parser/model": b"weights"}
        monkeypatch.setattr(word_vectors, "PINS", pins_of(files))
        # A name that no real installed model answers to.
        monkeypatch.setattr(word_vectors, "NAME", "en_tiny")
        return files

    def test_every_source_gives_one_identity(self, files, server, client, tmp_path, monkeypatch):
        release, wheel = word_vectors.RELEASE, word_vectors.WHEEL

        def package(source):
            return under(f"en_tiny/{release}/", files | {"meta.json": source, "README.md": source})

        def fetch(route):
            monkeypatch.setenv("AZMAT_CACHE", str(tmp_path / f"cache {route}"))
            monkeypatch.setenv("AZMAT_MIRROR", str(tmp_path / route))
            folder = word_vectors.fetch_spacy_model()
            assert content(folder).keys() == {*files, "meta.json"}
            server.files = {}
            return identify(folder)

        write_files(tmp_path / "unpacked" / "spacy" / release, files)
        write_files(tmp_path / "wheel" / "spacy", {wheel: zipped(package(b"wheel"))})
        found = [fetch("unpacked"), fetch("wheel")]
        assert not server.requests
        server.files = {f"/releases/{release}/{wheel}": zipped(package(b"release"))}
        found.append(fetch("release"))
        with monkeypatch.context() as patch:
            site = package(b"pip") | {"en_tiny-3.8.0.dist-info/METADATA": b"Name: en_tiny"}
            patch.syspath_prepend(write_files(tmp_path / "site", site))
            found.append(fetch("installed"))
        prefix = write_files(tmp_path / "prefix", under("lib/site-packages/", package(b"conda")))
        # conda refuses to install a Python package without Python, and asks about its own channels.
        unpack = f"shutil.copytree({str(prefix)!r}, __import__('os').environ['CONDA_PKGS_DIRS'])"
        client(
            "conda", f"assert {{'--download-only', '--override-channels'}} < set(args)\n{unpack}"
        )
        found.append(fetch("conda"))
        client("micromamba", f"shutil.copytree({str(prefix)!r}, args[args.index('-p') + 1])")
        found.append(fetch("micromamba"))
        assert len(set(found)) == 1

    def test_every_failure_is_listed(self, files, mirror, client, hub):
        write_files(mirror / "spacy", {word_vectors.WHEEL: b"half a wheel"})
        client("conda", "sys.exit('nothing provides it')")
        with pytest.raises(AzmatError, match=r"(?s)damaged.*404.*nothing provides it.*by hand"):
            word_vectors.fetch_spacy_model()
        assert not hub.requests

    def test_damage_is_mended_before_vectors_are_derived(self, files, mirror):
        write_files(mirror / "spacy" / word_vectors.RELEASE, files)
        (word_vectors.fetch_spacy_model() / "parser/model").write_bytes(b"rot")
        assert content(word_vectors.fetch_spacy_model())["parser/model"] == b"weights"


class TestGlove:
    URL = "/stanford/glove.42B.300d.zip"

    @pytest.fixture
    def archive(self, monkeypatch):
        lines = b"".join(b"w%d %d 0.5\n" % (i, i) for i in range(2000))
        archive = zipped({"glove.42B.300d.txt": lines})
        monkeypatch.setattr(word_vectors, "GLOVE_SHA256", checksum(archive))
        return archive

    def test_it_is_imported_once_despite_a_bad_network(self, archive, server, hub, tmp_path):
        server.files = {self.URL: archive}
        server.faults = [503, "cut", "no range"]
        store = open_store(word_vectors.fetch_vectors("glove.42B.300d"))
        assert store.lookup(["W1999"])[0].tolist() == [[1999, 0.5]]
        assert catalog.fetch("vectors", store.identity.name) == store.folder
        assert len(server.requests) == 3
        assert not hub.requests
        assert not list(tmp_path.rglob("*.zip"))

    def test_a_later_run_continues_the_download(self, archive, server):
        server.files, server.faults = {self.URL: archive}, ["cut", 403]
        with pytest.raises(AzmatError, match="HTTP 403"):
            word_vectors.fetch_vectors("glove.42B.300d")
        assert len(open_store(word_vectors.fetch_vectors("glove.42B.300d"))) == 2000
        _, refused, continued = server.ranges()
        assert continued == refused is not None

    def test_the_mirror_comes_first_and_is_left_alone(self, archive, mirror, server):
        write_files(mirror / "glove", {"glove.42B.300d.zip": archive})
        assert len(open_store(word_vectors.fetch_vectors("glove.42B.300d"))) == 2000
        assert (mirror / "glove" / "glove.42B.300d.zip").exists()
        assert not server.requests

    def test_other_vectors_under_its_name_are_refused(self, archive, mirror, server):
        other = zipped({"glove.42B.300d.txt": b"cat 1 0\n"})
        write_files(mirror / "glove", {"glove.42B.300d.zip": other})
        server.files = {self.URL: other}
        with pytest.raises(AzmatError, match=r"(?s)wrong checksum.*wrong checksum.*by hand"):
            word_vectors.fetch_vectors("glove.42B.300d")


@pytest.mark.parametrize(
    ("role", "name", "message"),
    [
        ("vectors", "glove.42b", "did you mean glove.42B.300d"),
        ("vectors", "own-vectors", "cannot be downloaded"),
        ("parser", "en_core_web_sm", "knows no parser"),
    ],
)
def test_names_that_cannot_be_fetched(role, name, message):
    with pytest.raises(AzmatError, match=message):
        catalog.fetch(role, name)
