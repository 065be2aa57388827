"""The learned composers' nodes batched by depth, against plain recursion, one node at a time.

    python benchmarks/batching.py [--workspace .] [--set sick] [--pairs 500]

It needs PyTorch and a workspace with that set parsed, and reads only training pairs. Both ways
take the loss and gradients of the same batches of pairs, on one core. Times are CPU times.
"""

import argparse
import os
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from azmat.compose.head_word import HeadWord
from azmat.compose.levels import Batch
from azmat.compose.network import Network, rating_loss
from azmat.compose.plugin import PluginFile
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import parsed_chunks, read_pairs
from azmat.vectors.store import open_store

COMPOSERS = Path(__file__).resolve().parents[1] / "workflow" / "composers"


def by_recursion(network: Network, batch: Batch) -> Tensor:
    """What ``network(batch)`` gives. The readout stays batched, and gets the same nodes."""
    composer, forest = network.composer, batch.forest
    states: dict[int, Tensor] = {}

    def visit(node: int) -> Tensor:
        if forest.depths[node] == 0:
            states[node] = composer.leaf(batch.vectors[batch.entries[node]][None])
        else:
            head, dependent = map(visit, forest.children[node])
            states[node] = composer.compose(head, dependent, batch.phrases(np.array([node])))
        return states[node]

    roots = torch.cat([visit(root) for root in forest.offsets[1:] - 1])
    vector = getattr(composer, "vector", lambda states: states)
    if hasattr(composer, "compare"):
        return composer.compare(*vector(roots).chunk(2))
    nodes = vector(torch.cat([states[node] for node in range(len(forest))]))
    return network.read_out(nodes, forest, np.arange(len(roots)).reshape(2, -1))


def gradient(network: Network, logits: Tensor, targets: Tensor) -> Tensor:
    loss = rating_loss(logits, targets)
    parts = torch.autograd.grad(loss, list(network.parameters()), materialize_grads=True)
    return torch.cat([part.ravel() for part in parts])


def compare(path: Path, words: HeadWord, data: str, most: int) -> None:
    kind = PluginFile(path).names["Composer"]
    pairs = read_pairs(data).query("split == 'train'")
    pairs = pairs.sample(min(most, len(pairs)), random_state=0)
    [(_, parsed)] = parsed_chunks(pairs, data, len(pairs))
    sentences = [pair[side] for side in (0, 1) for pair in parsed]
    trees = [sentence.gcg for sentence in sentences]
    torch.manual_seed(0)
    network = Network(kind, words, sorted({it for tree in trees for it in tree.relations}), True)
    everything, size = network.batch(sentences, trees), network.settings["batch_size"]
    targets = torch.tensor(pairs["gold"].to_numpy() / 5, dtype=torch.float32)

    def timed(forward: Callable[[Batch], Tensor]) -> tuple[float, Tensor]:
        start, gradients = time.process_time(), []
        for rows in np.array_split(np.arange(len(pairs)), -(-len(pairs) // size)):
            batch = everything.take(np.concatenate([rows, rows + len(pairs)]))
            gradients.append(gradient(network, forward(batch), targets[rows]))
        return time.process_time() - start, torch.cat(gradients)

    timed(network)  # PyTorch's first calls load its kernels.
    (fast, ours), (slow, theirs) = timed(network), timed(lambda it: by_recursion(network, it))
    difference = (ours - theirs).norm() / theirs.norm()
    print(
        f"{path.stem}, {size} pairs a batch: {fast:.2f} s by depth, {slow:.2f} s by recursion, "
        f"{slow / fast:.1f} times as fast; the gradients differ by {difference:.0e} of their length"
    )


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    options.add_argument("--workspace", default=".")
    options.add_argument("--set", default="sick", help="a data set, or `training`")
    options.add_argument("--pairs", type=int, default=500)
    options.add_argument("--vectors", default="en_core_web_lg")
    args = options.parse_args()
    os.chdir(args.workspace)
    torch.set_num_threads(1)
    words = HeadWord(open_store(layout.VECTORS / args.vectors), 0)
    for name in ("learned_matrices.py", "tree_lstm.py"):
        compare(COMPOSERS / name, words, args.set, args.pairs)


if __name__ == "__main__":
    main()
