"""Turn Princeton's build of WordNet 3.0 into Debian's, byte for byte.

Debian rebuilds the database with two corrections. A synset is named by its byte offset, so these
renumber thousands of others. Making them here lets every source end in one pinned resource.
"""

import re
from pathlib import Path

_PARTS = {"noun": b"n", "verb": b"v", "adj": b"a", "adv": b"r"}

# (file, synset's offset, old text, new text), with Princeton's offsets.
CORRECTIONS = (
    # "inhibit" is listed under "restrain", its own hyponym, and belongs under "repress".
    ("verb", 612841, b" 004 @", b" 005 @"),
    ("verb", 612841, b" 03 +", b" ~ 02423762 v 0000 03 +"),
    ("verb", 2422663, b" 007 @", b" 006 @"),
    ("verb", 2422663, b" ~ 02423762 v 0000", b""),
    # A gloss lacks a space.
    ("adj", 1681307, b':"', b': "'),
)

# A synset's own offset (then its lexicographer file), or a pointer's; then the part of speech.
_SYNSET = re.compile(rb"\b(\d{8})( \d\d | )([vas]) ")
_OFFSET = re.compile(rb"(?<= )\d{8}(?= )")


def correct(folder: Path) -> None:
    """Rewrite the data and index files in place."""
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
