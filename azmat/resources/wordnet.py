"""WordNet 3.0's dictionary files. Every source ends in the same bytes: those of Debian's build."""

import tarfile
import zlib
from pathlib import Path

from azmat.resources.cache import cached
from azmat.resources.download import archive_at
from azmat.resources.package_clients import conda_package, debian_package
from azmat.resources.pinning import check_pins, copy_pinned, edition, read_pins
from azmat.resources.sources import Source, SourceFailed, fill_from_first, mirror_folder
from azmat.resources.wordnet_corrections import correct

ASSETS = ("pins/wordnet-3.0.tsv",)

NAME = "wordnet-3.0"
ARCHIVE = "WordNet-3.0.tar.gz"
PRINCETON = "https://wordnetcode.princeton.edu/3.0"
INSTALLED = Path("/usr/share/wordnet")


def fetch_wordnet() -> Path:
    """A folder with ``index.*``, ``data.*``, ``*.exc`` and ``cntlist.rev``."""
    return cached(NAME, edition(read_pins(ASSETS[0])), _build)


def _build(folder: Path) -> None:
    mirror, url = mirror_folder() / "wordnet", f"{PRINCETON}/{ARCHIVE}"

    def from_mirror(folder: Path) -> None:
        if (mirror / ARCHIVE).is_file():
            _unpack(mirror / ARCHIVE, folder)
        else:
            _copy_either_build(mirror, folder)

    def from_debian(folder: Path) -> None:
        with debian_package("wordnet-base", folder) as root:
            _copy_either_build(root / "usr/share/wordnet", folder)

    def from_conda(folder: Path) -> None:
        with conda_package("nltk_data=2022.05.27", folder) as prefix:
            _copy_either_build(next(prefix.rglob("corpora/wordnet"), prefix), folder)

    sources: list[Source] = [
        (str(mirror), from_mirror),
        archive_at(url, _unpack),
        (str(INSTALLED), lambda folder: _copy_either_build(INSTALLED, folder)),
        ("Debian's wordnet-base", from_debian),
        ("conda-forge's nltk_data (500 MB)", from_conda),
    ]
    fill_from_first(sources, folder, "WordNet 3.0", f"save {url} in {mirror}")


def _copy_either_build(source: Path, folder: Path) -> None:
    pins = read_pins(ASSETS[0])
    try:
        copy_pinned(source, folder, pins)
    except SourceFailed:
        if not all((folder / pin.path).is_file() for pin in pins):
            raise
        correct(folder)
        check_pins(folder, pins)


def _unpack(archive: Path, folder: Path) -> None:
    pins = read_pins(ASSETS[0])
    wanted = {f"WordNet-3.0/dict/{pin.path}": folder / pin.path for pin in pins}
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.name in wanted and (content := tar.extractfile(member)):
                    wanted.pop(member.name).write_bytes(content.read())
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise SourceFailed(f"{ARCHIVE} is damaged ({error})") from None
    if wanted:
        raise SourceFailed(f"{ARCHIVE} has no {min(wanted)}")
    correct(folder)
    check_pins(folder, pins)
