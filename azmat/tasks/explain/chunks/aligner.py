"""From parsed pairs to their linked chunks, a batch at a time."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self, cast

import numpy as np

from azmat.batches import batches
from azmat.english.wordnet import WordNet
from azmat.tasks.explain.chunks.boundaries import cut
from azmat.tasks.explain.chunks.conflicts import NEGATION, NUMBERS, OPPOSITES, Conflicts
from azmat.tasks.explain.chunks.coverage import coverage
from azmat.tasks.explain.chunks.lexicon import Lexicon
from azmat.tasks.explain.chunks.linking import KINDS, best_kinds, link_chunks, read_aligner
from azmat.tasks.explain.chunks.links import Chunked, ChunkLink, Relation
from azmat.tasks.explain.chunks.measures import Cells
from azmat.tasks.explain.chunks.network import Network
from azmat.tasks.explain.chunks.tokens import Tokens, among
from azmat.text import TextPair
from azmat.trees.sentence import ParsedPair
from azmat.vectors.store import open_store

# Pairs of tokens a batch, on which memory depends.
BATCH_CELLS = 100_000


class ReadPair(NamedTuple):
    texts: TextPair  # as given
    sentences: ParsedPair
    points: np.ndarray | None = None  # what each token of A and then of B adds to the score


class Aligner:
    def __init__(self, lexicon: Lexicon, network: Network) -> None:
        self.lexicon, self.network = lexicon, network

    @classmethod
    def open(cls, folders: Mapping[str, Path]) -> Self:
        """With a model's own vectors and WordNet, so that explaining downloads nothing more."""
        vectors = min(role for role in folders if role.startswith("vectors"))
        wordnet = WordNet(folders["wordnet"]) if "wordnet" in folders else None
        return cls(Lexicon(open_store(folders[vectors]), wordnet), read_aligner())

    def align(self, pairs: Sequence[ReadPair]) -> list[Chunked]:
        def size(pair: ReadPair) -> int:
            return len(pair.sentences[0].words) * len(pair.sentences[1].words)

        return [it for batch in batches(pairs, BATCH_CELLS, size) for it in self._align(batch)]

    def _align(self, pairs: Sequence[ReadPair]) -> list[Chunked]:
        tokens = Tokens([it.texts for it in pairs], [it.sentences for it in pairs], self.lexicon)
        cells, partner, chances = link_chunks(cut(tokens, self.lexicon), self.network)
        conflicts, is_copy = Conflicts(cells, partner), cells.are_copies(partner)
        relations, similarities = _relations(cells, partner, chances, conflicts, is_copy)
        is_said = np.array([it in ("same", "b-more-specific") for it in relations])
        covered = coverage(cells, partner, is_said, conflicts).tolist()

        by_token = [
            np.zeros(sum(len(it.words) for it in pair.sentences))
            if pair.points is None
            else pair.points
            for pair in pairs
        ]
        points = cells.total(np.concatenate(by_token))
        points += np.where(partner < 0, 0, points[partner])
        points[is_copy & ~conflicts.role_changed] = 0
        is_minor = cells.total(tokens.is_content) == 0
        is_minor &= (partner < 0) | is_minor[partner]

        links: list[list[ChunkLink]] = [[] for _ in pairs]
        spans = cells.spans()
        facts = zip(
            similarities,
            conflicts.role_changed.tolist(),
            points.tolist(),
            conflicts.kinds,
            is_minor.tolist(),
            strict=True,
        )
        for chunk, (side, other, rest) in enumerate(
            zip(cells.side.tolist(), partner.tolist(), facts, strict=True)
        ):
            if side % 2 == 0:
                theirs, relation = spans[other] if other >= 0 else None, relations[chunk]
                links[side // 2].append(ChunkLink(spans[chunk], theirs, relation, *rest))
            elif other < 0:
                links[side // 2].append(ChunkLink(None, spans[chunk], "only-b", *rest))
        return [
            Chunked(*pair.texts, tuple(links[at]), covered[2 * at], covered[2 * at + 1])
            for at, pair in enumerate(pairs)
        ]


def _relations(
    cells: Cells,
    partner: np.ndarray,
    chances: np.ndarray,
    conflicts: Conflicts,
    is_copy: np.ndarray,
) -> tuple[list[Relation], list[float | None]]:
    """For each chunk, as if its sentence were A: the network's word, unless a rule knows better."""
    names = np.array([relation for relation, _ in KINDS])
    is_opposed = np.array([kind in (NEGATION, OPPOSITES) for kind in conflicts.kinds])
    allowed = (names == "opposite") == is_opposed[:, None]
    allowed &= (names != "same") | ~conflicts.differ[:, None]
    # A chunk is not said by a partner with another number, or with nothing like its noun.
    unsaid = cells.unresembled(partner) | among(conflicts.kinds, (NUMBERS,))
    allowed[unsaid] &= ~np.isin(names, ("same", "b-more-specific"))
    allowed[unsaid[partner]] &= ~np.isin(names, ("same", "a-more-specific"))
    allowed[conflicts.undone] = [kind == ("similar", 4) for kind in KINDS]
    allowed[is_copy] = names == "same"
    kinds = [KINDS[it] for it in best_kinds(chances, allowed).tolist()]
    linked = (partner >= 0).tolist()
    relations = [kind[0] if it else "only-a" for kind, it in zip(kinds, linked, strict=True)]
    similarities = [float(kind[1]) if it else None for kind, it in zip(kinds, linked, strict=True)]
    return cast(list[Relation], relations), similarities
