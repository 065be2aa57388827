"""WordNet 3.0's dictionary files. Every source ends in the same bytes: those of Debian's build."""

import re
import tarfile
import zipfile
import zlib
from pathlib import Path

from azmat.resources.pinning import (
    SourceFailed,
    check_pins,
    copy_pinned,
    edition,
    read_pins,
    unzipped,
)
from azmat.resources.sources import (
    archive_at,
    conda_package,
    debian_package,
    fetch_first,
    mirror_folder,
    mirrored,
)

ASSETS = ("pins/wordnet-3.0.tsv",)

NAME = "wordnet-3.0"
ARCHIVE = "WordNet-3.0.tar.gz"
PRINCETON = "https://wordnetcode.princeton.edu/3.0"
NLTK = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora"
INSTALLED = Path("/usr/share/wordnet")
_PARTS = {"noun": b"n", "verb": b"v", "adj": b"a", "adv": b"r"}

# (file, synset's offset, old text, new text), with Princeton's offsets.
CORRECTIONS = (
    # "inhibit" is listed under "restrain", its own hyponym, and belongs under "repress".
    ("verb", 612841, b" 004 @", b" 005 @"),
    ("verb", 612841, b" 03 +", b" ~ 02423762 v 0000 03 +"),
    ("verb", 2422663, b" 007 @", b" 006 @"),
    ("verb", 2422663, b" ~ 02423762 v 0000", b""),
    # NLTK's copy has made this one already, and none of the others.
    ("verb", 2423762, b" @ 02422663 v", b" @ 00612841 v"),
    # A gloss lacks a space.
    ("adj", 1681307, b':"', b': "'),
)

# A synset's own offset (then its lexicographer file), or a pointer's; then the part of speech.
_SYNSET = re.compile(rb"\b(\d{8})( \d\d | )([vas]) ")
_OFFSET = re.compile(rb"(?<= )\d{8}(?= )")


def fetch_wordnet() -> Path:
    """A folder with ``index.*``, ``data.*``, ``*.exc`` and ``cntlist.rev``."""
    mirror, url = mirror_folder() / "wordnet", f"{PRINCETON}/{ARCHIVE}"
    sources = [
        mirrored(mirror / ARCHIVE, _unpack, mirror, _copy_any_build),
        archive_at(url, _unpack),
        (str(INSTALLED), lambda folder: _copy_any_build(INSTALLED, folder)),
        ("Debian's wordnet-base", _from_debian),
        archive_at(f"{NLTK}/wordnet.zip", _unzip),
        ("conda-forge's nltk_data (500 MB)", _from_conda),
    ]
    pins = read_pins(ASSETS[0])
    return fetch_first(NAME, edition(pins), sources, "WordNet 3.0", f"save {url} in {mirror}")


def _from_debian(folder: Path) -> None:
    with debian_package("wordnet-base", folder) as root:
        _copy_any_build(root / "usr/share/wordnet", folder)


def _from_conda(folder: Path) -> None:
    with conda_package("nltk_data=2022.05.27", folder) as prefix:
        _copy_any_build(next(prefix.rglob("corpora/wordnet"), prefix), folder)


def _copy_any_build(source: Path | zipfile.Path, folder: Path) -> None:
    pins = read_pins(ASSETS[0])
    try:
        copy_pinned(source, folder, pins)
    except SourceFailed:
        if not all((folder / pin.path).is_file() for pin in pins):
            raise
        _correct(folder)
        check_pins(folder, pins)


def _unzip(archive: Path, folder: Path) -> None:
    with unzipped(archive) as root:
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
    """Turn Princeton's build into Debian's, byte for byte, in place.

    Debian rebuilds the database with two corrections. A synset is named by its byte offset, so
    these renumber thousands of others.
    """
    data = {part: (folder / f"data.{part}").read_bytes().splitlines(True) for part in _PARTS}
    moved = {_PARTS[part]: _edit(part, lines) for part, lines in data.items()}
    moved[b"s"] = moved[b"a"]  # Satellite adjectives share the adjectives' file.

    def renumber(match: re.Match[bytes]) -> bytes:
        return moved[match[3]].get(match[1], match[1]) + match[0][8:]

    for part, lines in data.items():
        halves = (line.partition(b"|") for line in lines)
        renumbered = (_SYNSET.sub(renumber, head) + bar + gloss for head, bar, gloss in halves)
        (folder / f"data.{part}").write_bytes(b"".join(renumbered))
        _renumber_index(folder / f"index.{part}", moved[_PARTS[part]])


def _edit(part: str, lines: list[bytes]) -> dict[bytes, bytes]:
    """Correct the lines, and return each one's new offset by its old one."""
    moved, before, after = {}, 0, 0
    for i, line in enumerate(lines):
        for file, offset, old, new in CORRECTIONS:
            if offset == before and file == part:
                lines[i] = lines[i].replace(old, new, 1)
        moved[b"%08d" % before] = b"%08d" % after
        before, after = before + len(line), after + len(lines[i])
    return moved


def _renumber_index(path: Path, moved: dict[bytes, bytes]) -> None:
    path.write_bytes(_OFFSET.sub(lambda match: moved.get(match[0], match[0]), path.read_bytes()))
