"""Two builds of a made-up WordNet, which differ as Princeton's and Debian's do."""

import tarfile

import pytest

from azmat.errors import AzmatError
from azmat.resources import wordnet
from tests.resources.loopback import pins_of, under, write_files, zipped


def database(corrected):
    first = b"00000000 29 v 01 zig 0 000 | to veer%s\n" % (b" left" if corrected else b"")
    zag = b"%08d" % len(first)
    return {
        "data.verb": first + zag + b" 29 v 01 zag 0 001 @ 00000000 v 0000 | as 00000037 v does\n",
        "index.verb": b"zag v 1 1 @ 1 0 " + zag + b"  \n",
        "data.noun": b"00000000 04 n 01 zag 0 002 + " + zag + b" v 0101 @ 00000037 n 0000 | a\n",
        "index.noun": b"zag n 1 0 1 0 00000037  \n",
        **{f"{kind}.{part}": b"" for kind in ("data", "index") for part in ("adj", "adv")},
    }


PRINCETON, DEBIAN = database(False), database(True)


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(wordnet, "read_pins", lambda _: pins_of(DEBIAN))
    monkeypatch.setattr(wordnet, "CORRECTIONS", [("verb", 0, "veer", "veer left")])


@pytest.mark.parametrize(
    "route", ["mirror", "archive", "makers", "installed", "apt", "nltk", "conda"]
)
def test_every_route_ends_in_the_same_files(route, tmp_path, mirror, server, client):
    if route == "mirror":
        write_files(mirror / "wordnet", PRINCETON)
    elif route in ("archive", "makers"):
        archive = write_files(mirror / "wordnet", {"README": b""}) / wordnet.ARCHIVE
        with tarfile.open(archive, "w:gz") as tar:
            tar.add(write_files(tmp_path / "dict", PRINCETON), "WordNet-3.0/dict")
        if route == "makers":
            server.files[f"/princeton/{wordnet.ARCHIVE}"] = archive.read_bytes()
            archive.unlink()
    elif route == "installed":
        write_files(wordnet.INSTALLED, DEBIAN)
    elif route == "apt":
        write_files(tmp_path / "deb/usr/share/wordnet", DEBIAN)
        client("apt-get", "open(args[1] + '_3.0.deb', 'w').close()")
        client("dpkg-deb", f"shutil.copytree({str(tmp_path / 'deb')!r}, args[2])")
    elif route == "nltk":
        server.files["/nltk/wordnet.zip"] = zipped(under("wordnet/", PRINCETON))
    else:
        write_files(tmp_path / "env/lib/nltk_data/corpora/wordnet", PRINCETON)
        client("conda", f"shutil.copytree({str(tmp_path / 'env')!r}, args[args.index('-p') + 1])")
    folder = wordnet.fetch_wordnet()
    assert {f.name: f.read_bytes() for f in folder.iterdir() if f.suffix != ".json"} == DEBIAN


def test_a_third_build_is_refused():
    write_files(wordnet.INSTALLED, PRINCETON | {"index.adv": b"newly r 1\n"})
    with pytest.raises(AzmatError, match=r"index\.adv has the wrong checksum"):
        wordnet.fetch_wordnet()
