"""Princeton's real files, which are rebuilt here from Debian's and known by their checksums."""

import shutil
import tarfile

import pytest

from azmat.files import STAMP, identify, sha256
from azmat.resources import wordnet

# Of the files in Princeton's WNdb-3.0.tar.gz. Its other files are the same as Debian's.
PRINCETON = {
    "data.adj": "f24b635368be441501c9b8001e9271fd3b30b203f00d91e332979e6f8fe35646",
    "data.adv": "e66dbbda0e0359e41b7f225bff71dd0c263dc7c66c1b61abc9ba334973d92979",
    "data.noun": "489f145e0f68877c0be5bd0eb4117adaaac52f38f6204eb8d85dbe2158b614cc",
    "data.verb": "7fff397e93b4fb152fdaee116747cf1c40d7badedccb4b63f5503e8e962d9102",
    "index.adj": "42f58dda2c7cff66eb8fa55ba62e0a873a9b3f43c878e8201108f5dab6dcff28",
    "index.verb": "c7c79b558d787f1e31c6f8b3eeadb8fcbb26a64545ecc1241e21d9b61f95ee8e",
}
# With Debian's offsets.
UNDO = (
    ("verb", 612841, " 005 @", " 004 @"),
    ("verb", 612841, " ~ 02423762 v 0000", ""),
    ("verb", 2422681, " 006 @", " 007 @"),
    ("verb", 2422681, " ~ 02510337", " ~ 02423762 v 0000 ~ 02510337"),
    ("verb", 2423762, " @ 00612841 v", " @ 02422681 v"),
    ("adj", 1681307, ': "', ':"'),
)


@pytest.fixture(scope="module")
def pinned():
    """Fetched before each test's own empty cache is set up."""
    return wordnet.fetch_wordnet()


def test_princetons_archive_alone_gives_the_pinned_files(pinned, server, tmp_path, monkeypatch):
    files = shutil.copytree(pinned, tmp_path / "dict", ignore=shutil.ignore_patterns(STAMP))
    with monkeypatch.context() as patch:
        patch.setattr(wordnet, "CORRECTIONS", UNDO)
        wordnet._correct(files)
    assert {name: sha256(files / name) for name in PRINCETON} == PRINCETON
    with tarfile.open(tmp_path / "archive", "w:gz", compresslevel=0) as tar:
        tar.add(files, "WordNet-3.0/dict")
    server.files[f"/princeton/{wordnet.ARCHIVE}"] = (tmp_path / "archive").read_bytes()
    assert identify(wordnet.fetch_wordnet()) == identify(pinned)
    assert len(server.requests) == 1
