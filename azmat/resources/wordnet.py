"""WordNet 3.0's dictionary files. Every source ends in the same bytes: those of Debian's build."""

import re
import tarfile
import zipfile
import zlib
from pathlib import Path

from azmat.files import package_data
from azmat.resources import pinning, sources
from azmat.resources.pinning import SourceFailed, check_pins, read_pins

ASSETS = "pins/wordnet-3.0.tsv", "pins/wordnet-3.0.toml"
CORRECTIONS = package_data(__file__, ASSETS[1])["corrections"]

NAME = "wordnet-3.0"
ARCHIVE = "WordNet-3.0.tar.gz"
PRINCETON = "https://wordnetcode.princeton.edu/3.0"
NLTK = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora"
INSTALLED = Path("/usr/share/wordnet")
_PARTS = {"noun": b"n", "verb": b"v", "adj": b"a", "adv": b"r"}


# A synset's own offset (then its lexicographer file), or a pointer's; then the part of speech.
_SYNSET = re.compile(rb"\b(\d{8})( \d\d | )([vas]) ")
_OFFSET = re.compile(rb"(?<= )(\d{8})(?= )")


def fetch_wordnet() -> Path:
    """A folder with ``index.*``, ``data.*``, ``*.exc`` and ``cntlist.rev``."""
    mirror, url = sources.mirror_folder() / "wordnet", f"{PRINCETON}/{ARCHIVE}"
    places = [
        sources.mirrored(mirror / ARCHIVE, _unpack, mirror, _copy_any_build),
        sources.archive_at(url, _unpack),
        (str(INSTALLED), lambda folder: _copy_any_build(INSTALLED, folder)),
        ("Debian's wordnet-base", _from_debian),
        sources.archive_at(f"{NLTK}/wordnet.zip", _unzip),
        sources.from_conda("nltk_data=2022.05.27", "corpora/wordnet", _copy_any_build),
    ]
    edition = pinning.edition(read_pins(ASSETS[0]))
    return sources.fetch_first(NAME, edition, places, "WordNet 3.0", f"save {url} in {mirror}")


def _from_debian(folder: Path) -> None:
    """Needs no root."""
    with sources.scratch_for("apt-get", "wordnet-base", folder) as scratch:
        sources.run_in(scratch, "apt-get", "download", "wordnet-base")
        for archive in scratch.glob("*.deb"):
            sources.run_in(scratch, "dpkg-deb", "--extract", str(archive), "root")
        _copy_any_build(scratch / "root/usr/share/wordnet", folder)


def _copy_any_build(source: Path | zipfile.Path, folder: Path) -> None:
    pins = read_pins(ASSETS[0])
    try:
        pinning.copy_pinned(source, folder, pins)
    except SourceFailed:
        if not all((folder / pin.path).is_file() for pin in pins):
            raise
        _correct(folder)
        check_pins(folder, pins)


def _unzip(archive: Path, folder: Path) -> None:
    with pinning.unzipped(archive) as root:
        _copy_any_build(root / "wordnet", folder)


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
    _correct(folder)
    check_pins(folder, pins)


def _correct(folder: Path) -> None:
    """Turn Princeton's build into Debian's, byte for byte, in place."""
    # Debian rebuilds the database with two corrections. A synset is named by its byte offset, so
    # these renumber thousands of others.
    data = {part: (folder / f"data.{part}").read_bytes().splitlines(True) for part in _PARTS}
    moved = {_PARTS[part]: _edit(part, lines) for part, lines in data.items()}
    moved[b"s"] = moved[b"a"]  # Satellite adjectives share the adjectives' file.

    def renumber(match: re.Match[bytes]) -> bytes:
        return moved[match[3]].get(match[1], match[1]) + match[0][8:]

    for part, lines in data.items():
        halves = (line.partition(b"|") for line in lines)
        renumbered = (_SYNSET.sub(renumber, head) + bar + gloss for head, bar, gloss in halves)
        (folder / f"data.{part}").write_bytes(b"".join(renumbered))
        index, offsets = folder / f"index.{part}", moved[_PARTS[part]]
        index.write_bytes(b"".join(offsets.get(at, at) for at in _OFFSET.split(index.read_bytes())))


def _edit(part: str, lines: list[bytes]) -> dict[bytes, bytes]:
    """Correct the lines, and return each one's new offset by its old one."""
    moved, before, after = {}, 0, 0
    for i, line in enumerate(lines):
        for file, offset, old, new in CORRECTIONS:
            if offset == before and file == part:
                lines[i] = lines[i].replace(old.encode(), new.encode(), 1)
        moved[b"%08d" % before] = b"%08d" % after
        before, after = before + len(line), after + len(lines[i])
    return moved
