"""Fit the chunk aligner to people's alignments."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from azmat.datasets.semeval import fetch_semeval
from azmat.english.normalisation import normalise_english
from azmat.english.wordnet import WordNet
from azmat.systems.resources import DEFAULTS, fetch
from azmat.tasks.explain.chunks.boundaries import cut
from azmat.tasks.explain.chunks.ists import (
    AlignedPair,
    TokenLink,
    fetch_ists,
    outside_test_year,
    read_ists,
    tokens_within,
)
from azmat.tasks.explain.chunks.lexicon import Lexicon
from azmat.tasks.explain.chunks.linking import KINDS, MIRRORED
from azmat.tasks.explain.chunks.links import Chunked
from azmat.tasks.explain.chunks.measures import Cells
from azmat.tasks.explain.chunks.network import Network, fit_network
from azmat.tasks.explain.chunks.tokens import Tokens
from azmat.trees.parsers import open_parser
from azmat.trees.sentence import ParsedPair
from azmat.vectors.store import open_store


def training_data() -> tuple[list[AlignedPair], list[ParsedPair], Lexicon]:
    """People's alignments, with the parses and the lexicon that the default model would use."""
    gold = outside_test_year(read_ists(fetch_ists()), fetch_semeval())
    parser, vectors, wordnet = (fetch(it, DEFAULTS[it]) for it in ("parser", "vectors", "wordnet"))
    sentences = list(
        open_parser(parser).parse(normalise_english(text) for it in gold for text in (it.a, it.b))
    )
    parsed = list(zip(sentences[::2], sentences[1::2], strict=True))
    return gold, parsed, Lexicon(open_store(vectors), WordNet(wordnet))


def fit_aligner(
    gold: Sequence[AlignedPair], parsed: Sequence[ParsedPair], lexicon: Lexicon, members: int = 4
) -> Network:
    """``parsed`` are the parses of the tidied texts."""
    tokens = Tokens([(pair.a, pair.b) for pair in gold], parsed, lexicon)
    cells = cut(tokens, lexicon)
    links = [link for pair in gold for link in pair.links]
    labels = _cell_labels(cells, np.fromiter(_gold_links(gold, tokens), int), links)
    return fit_network(cells.features(), labels, len(KINDS) + 1, members)


def aligned_tokens(pair: AlignedPair, found: Chunked) -> list[TokenLink]:
    """The aligner's links in the data set's terms."""
    return [
        TokenLink(
            tokens_within(pair.a, it.a), tokens_within(pair.b, it.b), it.relation, it.similarity
        )
        for it in found.links
    ]


def _gold_links(gold: Sequence[AlignedPair], tokens: Tokens) -> Iterator[int]:
    """For each of the parser's tokens, the number of people's link that holds it, or -1."""
    starts, done = iter(np.split(tokens.spans[:, 0], tokens.bounds[1:])), 0
    for pair in gold:
        for text, sides in (
            (pair.a, [it.a for it in pair.links]),
            (pair.b, [it.b for it in pair.links]),
        ):
            held = {token: number for number, side in enumerate(sides, done) for token in side}
            yield from (held.get(text.count(" ", 0, start), -1) for start in next(starts))
        done += len(pair.links)


def _cell_labels(cells: Cells, link_of: np.ndarray, links: Sequence[TokenLink]) -> np.ndarray:
    """A cell has a link's class if that link joins a good part of its two chunks' words."""
    grid, words = cells.pairs.grid, cells.tokens.is_word
    i, j = grid.row, grid.column
    joined = (link_of[i] == link_of[j]) & (link_of[i] >= 0) & words[i] & words[j] & (i < j)
    i, j = i[joined], j[joined]
    counts = Counter(
        zip(cells.chunk[i].tolist(), cells.chunk[j].tolist(), link_of[i].tolist(), strict=True)
    )
    sizes, labels = cells.total(words), np.zeros(len(cells.grid.row), int)
    for (x, y, link), count in sorted(counts.items(), key=lambda it: it[1]):
        if count >= 0.3 * sizes[x] * sizes[y] and (label := _label(links[link])):
            labels[cells.grid.at(x, y)], labels[cells.grid.at(y, x)] = label, MIRRORED[label]
    return labels


def _label(link: TokenLink) -> int:
    errors = {
        label: abs(score - (link.similarity or 0))
        for label, (relation, score) in enumerate(KINDS, 1)
        if relation == link.relation
    }
    return min(errors, key=errors.__getitem__, default=0)
