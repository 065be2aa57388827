"""The parts of a GCG category, such as V-aN-b{A-aN}."""

import re

_PART = re.compile(r"[{}]|-(?=[a-z])")


def split_category(category: str) -> list[str]:
    """The primitive, then each outermost operator with its operand: V, aN, b{A-aN}."""
    parts, start, depth = [], 0, 0
    for match in _PART.finditer(category):
        depth += {"{": 1, "}": -1, "-": 0}[match.group()]
        if match.group() == "-" and depth == 0 and match.start() > 0:
            parts.append(category[start : match.start()])
            start = match.end()
    return [*parts, category[start:]]


def valence(category: str) -> int:
    """How many arguments the category still wants."""
    return sum(part[0] in "ab" for part in split_category(category)[1:])
