"""Should cosines be grouped by category as well as depth?

A grouping puts each node in a class. A cell is an unordered pair of classes, and holds the best
cosine that each node of one class finds among the other sentence's nodes of the other class.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from azmat.compose.composer import Composer, unit_rows
from azmat.compose.head_word import HeadWord
from azmat.experiment.stages.inputs import parsed_chunks, read_pairs, write_results
from azmat.experiment.stages.layout import Job
from azmat.experiment.stages.phrases import HeldOutDomains
from azmat.stats.bootstrap import Bootstrap
from azmat.stats.correlation import domain_rows, is_constant
from azmat.trees.sentence import ParsedPair
from azmat.trees.tree import Tree
from azmat.vectors.store import open_store

DEPTHS = 7  # the last class also holds all deeper nodes
# By the primitive that a GCG category yields: nominal, verbal or clausal, predicative, adverbial.
# Whatever else there is, such as punctuation, makes a fifth class.
FAMILIES = ("ND", "VIBLGCQS", "A", "RO")
CATEGORIES = len(FAMILIES) + 1
BAND_OF_DEPTH = np.array([0, 1, 1, 2, 2, 2, 2])  # words, short phrases, long phrases
# A domain counts towards a depth pair's correlation if this many of its pairs have that cell.
FEWEST_PAIRS = 10

_FAMILY = {primitive: number for number, family in enumerate(FAMILIES) for primitive in family}
_DEPTH, _CATEGORY = np.divmod(np.arange(DEPTHS * CATEGORIES), CATEGORIES)
# Each maps a node's finest class, depth * CATEGORIES + category, to a coarser one.
PARTITIONS = {
    "all": np.zeros_like(_DEPTH),
    "depth": _DEPTH,
    "category": _CATEGORY,
    "band and category": BAND_OF_DEPTH[_DEPTH] * CATEGORIES + _CATEGORY,
}
MEAN, CLOSE, PRESENT = range(3)


def run_study_grouping(job: Job) -> None:
    """On G's cosines."""
    if not job.params["experiments"]["grouping"]:
        return write_results("grouping", ())
    pairs, seed = read_pairs(), job.params["seed"]
    composer = HeadWord(open_store(job.vectors("G")), seed)
    cells = fill_cells(composer, (parsed for _, parsed in parsed_chunks(pairs)))
    held_out = HeldOutDomains(pairs, job.params["phrases"]["penalties"], seed)
    tables = [("predictions", held_out.table(*grouping)) for grouping in groupings(cells)]
    signal = depth_signal(cells["depth"], pairs, seed=seed, **job.params["statistics"])
    write_results("grouping", [*tables, ("depth_pairs", signal)])


def fill_cells(composer: Composer, chunks: Iterable[Sequence[ParsedPair]]) -> dict[str, np.ndarray]:
    parts = [pool_cells(composer, chunk) for chunk in chunks]
    cells = {name: np.concatenate([part.pop(name) for part in parts]) for name in PARTITIONS}
    # Every grouping adds to the ungrouped cell, and an empty cell takes that cell's values: a zero
    # would tell the regressor that sentences without, say, an adverb are dissimilar.
    overall = cells["all"]
    for block in cells.values():
        np.copyto(block[..., :PRESENT], overall[..., :PRESENT], where=block[..., PRESENT:] == 0)
    return cells


def groupings(cells: dict[str, np.ndarray]) -> Iterator[tuple[str, np.ndarray]]:
    """Each one's name and features."""
    overall, (shallow, deep) = cells["all"], np.triu_indices(DEPTHS)
    used = {
        "leaves only": [cells["depth"][:, :1]],
        "ungrouped": [overall],
        "near-equal depths": [overall, cells["depth"][:, deep - shallow <= 1]],
        "depth": [overall, cells["depth"]],
        "category": [overall, cells["category"]],
        "depth and category": [overall, cells["depth"], cells["band and category"]],
    }
    for name, blocks in used.items():
        yield name, np.hstack([block.reshape(len(overall), -1) for block in blocks])


def pool_cells(composer: Composer, pairs: Sequence[ParsedPair]) -> dict[str, np.ndarray]:
    """Per partition, (pairs, cells, 3): the mean best cosine, its mean fourth power, presence."""
    sentences = [sentence for pair in pairs for sentence in pair]
    trees = [sentence.tree(composer.tree_kind) for sentence in sentences]
    units = [unit_rows(nodes) for nodes in composer.compose(sentences, trees)]
    classes = [_classes(tree) for tree in trees]
    best = []
    for a in range(0, len(sentences), 2):
        cosines = units[a] @ units[a + 1].T
        best += [_best_by_class(cosines.T, classes[a + 1]), _best_by_class(cosines, classes[a])]
    pair = np.repeat(np.arange(len(trees)) // 2, [len(tree) for tree in trees])
    nodes = pair, np.concatenate(classes), np.hstack(best)
    return {name: _pool(partition, nodes) for name, partition in PARTITIONS.items()}


def _classes(tree: Tree) -> np.ndarray:
    families = [_FAMILY.get(category[:1], len(FAMILIES)) for category in tree.categories]
    return np.minimum(tree.depths, DEPTHS - 1) * CATEGORIES + families


def _best_by_class(cosines: np.ndarray, row_classes: np.ndarray) -> np.ndarray:
    """Each column's largest value among the rows of each class; -inf for an absent class."""
    order = np.argsort(row_classes)
    present, starts = np.unique(row_classes[order], return_index=True)
    best = np.full((DEPTHS * CATEGORIES, cosines.shape[1]), -np.inf, dtype=np.float32)
    best[present] = np.maximum.reduceat(cosines[order], starts, axis=0)
    return best


def _pool(partition: np.ndarray, nodes: tuple[np.ndarray, ...]) -> np.ndarray:
    pair, classes, best = nodes
    size = partition.max() + 1
    low, high = np.triu_indices(size)
    cell_of = np.empty((size, size), dtype=int)
    cell_of[low, high] = cell_of[high, low] = np.arange(len(low))
    best = np.stack([best[partition == other].max(axis=0) for other in range(size)])
    found = np.isfinite(best)
    slots = (pair * len(low) + cell_of[:, partition[classes]])[found]
    weights = None, best[found], best[found] ** 4
    count, total, close = (np.bincount(slots, w, (pair[-1] + 1) * len(low)) for w in weights)
    divisor = np.maximum(count, 1)
    cells = np.stack([total / divisor, close / divisor, count > 0], axis=1)
    return cells.reshape(-1, len(low), 3).astype(np.float32)


def depth_signal(cells: np.ndarray, pairs: pd.DataFrame, **drawing: Any) -> pd.DataFrame:
    """Each depth pair's weighted mean Pearson r with the ratings, over the pairs that have it.

    ``partial_r`` is what is left once the leaf-leaf cell is regressed out of both, within each
    domain. The table is symmetric in the two depths.
    """
    gold, leaves = pairs["gold"].to_numpy(dtype=float), cells[:, 0, MEAN].astype(float)
    domains = domain_rows(pairs["domain"]).values()
    rows = []
    for cell, (shallow, deep) in enumerate(zip(*np.triu_indices(DEPTHS), strict=True)):
        values = cells[:, cell, MEAN].astype(float)
        # Pairs that do not count keep a gold of NaN, which the bootstrap leaves out.
        counted, gold_left, values_left = np.full((3, len(gold)), np.nan)
        for at in domains:
            at = at[cells[at, cell, PRESENT] > 0]
            if len(at) >= FEWEST_PAIRS and not is_constant(values[at]):
                counted[at] = gold[at]
                if cell:
                    gold_left[at] = _residual(gold[at], leaves[at])
                    values_left[at] = _residual(values[at], leaves[at])
        figures: list[float | None] = []
        for target, cosine in ((counted, values), (gold_left, values_left)):
            r = Bootstrap(target, {"": cosine}, pairs["domain"], **drawing).interval("")
            figures += [r.value, r.low, r.high]
        for depths in sorted({(shallow, deep), (deep, shallow)}):
            rows.append((*depths, np.isfinite(counted).sum(), *figures))
    names = ["r", "low", "high", "partial_r", "partial_low", "partial_high"]
    table = pd.DataFrame(rows, columns=["depth_a", "depth_b", "pairs", *names])
    return table.astype(dict.fromkeys(names, float)).sort_values(["depth_a", "depth_b"])


def _residual(values: np.ndarray, given: np.ndarray) -> np.ndarray:
    values, given = values - values.mean(), given - given.mean()
    return values - given * (values @ given) / (given @ given or 1)
