"""SemEval-2016's interpretable STS (Agirre et al. 2016): people's chunk alignments, and its F1.

Its pairs have no rating of their own, so it is not among the catalog's data sets.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product, starmap
from pathlib import Path
from typing import NamedTuple

from azmat.datasets.dataset import fetch_pinned
from azmat.datasets.semeval import GITHUB, TEST_YEAR
from azmat.resources.pinning import read_pins
from azmat.tables.decoding import read_lines
from azmat.tasks.explain.explaining import Chunked

RELATIONS = {
    "EQUI": "same",
    "SIMI": "similar",
    "REL": "related",
    "OPPO": "opposite",
    "SPE1": "a-more-specific",
    "SPE2": "b-more-specific",
}
_COPY = (
    "AdaSawilska/NLP_iSTS/05db326b5306c0aff6419ef633e93b64d8b2184a"
    "/data/Semeval2016/train/train_2015_10_22.utf-8"
)
_PUNCTUATION = frozenset(".,:'`?;\"-")


class TokenLink(NamedTuple):
    a: frozenset[int]  # tokens, from 0; none if the other side is unaligned
    b: frozenset[int]
    relation: str | None  # None if unaligned
    similarity: float | None


class AlignedPair(NamedTuple):
    domain: str
    a: str  # tokens, with a blank between them
    b: str
    links: list[TokenLink]


def fetch_ists() -> Path:
    pins = read_pins(Path(__file__).with_name("ists.tsv"))
    return fetch_pinned("ists", pins, lambda path: f"{GITHUB}/{_COPY}/{path}")


def read_ists(folder: Path) -> list[AlignedPair]:
    pairs = []
    for path in sorted(folder.glob("STSint.*.wa")):
        for block in "\n".join(read_lines(path)).split("<sentence ")[1:]:
            a, b = (" ".join(line.split()[1:]) for line in block.split("\n")[1:3])
            rows = re.findall(r"^([\d ]+)<==>([\d ]+)// (\S+) // (\S+)", block, re.MULTILINE)
            pairs.append(AlignedPair(path.stem.split(".")[-1], a, b, list(starmap(_link, rows))))
    return pairs


def _link(a: str, b: str, tags: str, score: str) -> TokenLink:
    first, second = (frozenset(int(n) - 1 for n in side.split() if n != "0") for side in (a, b))
    relation = next((RELATIONS[tag] for tag in tags.split("_") if tag in RELATIONS), None)
    return TokenLink(first, second, relation, float(score) if relation else None)


def outside_test_year(pairs: Iterable[AlignedPair], semeval: Path) -> list[AlignedPair]:
    """Less those that SemEval's test set has too, however they are tokenised or ordered."""

    def key(texts: Sequence[str]) -> frozenset[str]:
        return frozenset(re.sub(r"[^a-z0-9]", "", text.lower()) for text in texts)

    files = semeval.glob(f"STS{TEST_YEAR}-*/STS.input.*.txt")
    tested = {key(line.split("\t")[:2]) for path in files for line in read_lines(path)}
    return [pair for pair in pairs if key((pair.a, pair.b)) not in tested]


def token_links(found: Chunked) -> list[TokenLink]:
    """Our links in the data set's terms."""
    return [
        TokenLink(_within(found.a, a), _within(found.b, b), relation, similarity)
        for a, b, relation, similarity, *_ in found.links
    ]


def _within(text: str, span: Sequence[int] | None) -> frozenset[int]:
    """The tokens that start within a span of characters."""
    starts = (found.start() for found in re.finditer(r"\S+", text))
    return frozenset(n for n, start in enumerate(starts) if span and span[0] <= start < span[1])


def f1_scores(gold: Sequence[AlignedPair], found: Sequence[list[TokenLink]]) -> tuple[float, float]:
    """Alignment F1, and full F1, which also needs the relation and scales by the score's error."""
    theirs = _weighted_links(gold, [pair.links for pair in gold])
    ours = _weighted_links(gold, found)
    shared = {key: _agreement(theirs[key][1], ours[key][1]) for key in theirs.keys() & ours.keys()}

    def f1(credit: dict[tuple[int, int, int], float]) -> float:
        precision, recall = (
            sum(links[key][0] * value for key, value in credit.items())
            / (sum(weight for weight, _ in links.values()) or 1)
            for links in (ours, theirs)
        )
        return 2 * precision * recall / (precision + recall or 1)

    return f1(dict.fromkeys(shared, 1.0)), f1(shared)


def _agreement(x: TokenLink, y: TokenLink) -> float:
    return (x.relation == y.relation) * (1 - abs((x.similarity or 0) - (y.similarity or 0)) / 5)


def _weighted_links(
    pairs: Sequence[AlignedPair], alignments: Sequence[list[TokenLink]]
) -> dict[tuple[int, int, int], tuple[float, TokenLink]]:
    """Every two linked tokens, weighted by 1 over the larger of their fan-outs."""
    weighted = {}
    for number, (pair, links) in enumerate(zip(pairs, alignments, strict=True)):
        a, b = (
            {n for n, token in enumerate(text.split()) if token not in _PUNCTUATION}
            for text in (pair.a, pair.b)
        )
        linked = {tokens: link for link in links for tokens in product(link.a & a, link.b & b)}
        from_a, from_b = Counter(i for i, _ in linked), Counter(j for _, j in linked)
        for (i, j), link in linked.items():
            weighted[number, i, j] = 1 / max(from_a[i], from_b[j]), link
    return weighted
