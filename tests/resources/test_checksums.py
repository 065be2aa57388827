import hashlib
from pathlib import Path, PureWindowsPath

from azmat.files import sha256
from tests.resources.loopback import checksum, write_files


def test_a_folder_has_one_checksum_on_every_system(tmp_path, monkeypatch):
    names = ["LICENSE", "config.cfg", "vocab/vectors", "vocab.txt"]
    folder = write_files(tmp_path / "model", dict.fromkeys(names, b""))
    listing = "".join(f"{checksum(b'')}  {name}\n" for name in names)
    assert sha256(folder) == hashlib.sha256(listing.encode()).hexdigest()
    monkeypatch.setattr(Path, "__lt__", lambda a, b: PureWindowsPath(a) < PureWindowsPath(b))
    assert min(folder.iterdir()).name == "config.cfg"
    assert sha256(folder) == hashlib.sha256(listing.encode()).hexdigest()
