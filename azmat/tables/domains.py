"""One domain, however its name is typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from azmat.tables.problems import quoted, tell


def _key(name: str) -> str:
    plain = unicodedata.normalize("NFKC", name[:500]).casefold() + name[500:]
    return re.sub(r"[\s_-]+", " ", plain).strip(" .") or name


def usual_spellings(domains: Sequence[str]) -> dict[str, str]:
    """Each name's commonest spelling. Case does not count, nor how its words are joined."""
    usual: dict[str, str] = {}
    return {name: usual.setdefault(_key(name), name) for name, _ in Counter(domains).most_common()}


def one_spelling(domains: Sequence[str], file: str) -> list[str]:
    """The domains in their usual spellings, with a word on those that changed."""
    usual = usual_spellings(domains)
    if merged := [f"{quoted(it)} as {quoted(usual[it])}" for it in usual if usual[it] != it]:
        tell(f"{file}: reading the domain {', '.join(merged[:10] + ['...'] * (len(merged) > 10))}")
    return [usual[name] for name in domains]
