"""SemEval's file pairs: sentences in STS.input.DOMAIN.txt, ratings in STS.gs.DOMAIN.txt."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

from azmat.errors import AzmatError
from azmat.tables.decoding import read_lines

_INPUT = re.compile(r"(STS[\w-]*)\.input\.(?:surprise\.)?(.+)\.txt", re.IGNORECASE)


def domain_in_name(path: Path) -> str:
    """The domain that a SemEval input file is named after; "" for any other file."""
    named = _INPUT.fullmatch(path.name)
    return named[2] if named else ""


def gold_partner(path: Path) -> Path | None:
    """The file of ratings beside a SemEval input file, if there is one."""
    if not domain_in_name(path):
        return None
    partner = path.with_name(re.sub(r"(?i)\.input\.", ".gs.", path.name, count=1))
    return partner if partner.is_file() else None


def with_gold(lines: Iterable[str], path: Path, partner: Path) -> Iterator[tuple[int, str, str]]:
    """Line number, line and rating. A blank rating is an unrated pair, so it keeps its place."""
    for number, (line, rating) in enumerate(zip_longest(lines, read_lines(partner)), 1):
        if line and line.strip():
            if rating is None:
                raise AzmatError(
                    f"{partner}: ends at line {number - 1}, before {path.name} does. "
                    "It needs a line for each pair, blank if the pair is unrated."
                )
            yield number, line, rating
        elif rating and rating.strip():
            raise AzmatError(
                f"{partner}, line {number}: a rating with no pair on that line of {path.name}"
            )
