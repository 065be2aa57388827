"""PyTorch composers: the batching, the two shipped ones' equations, and a tiny training."""

import numpy as np
import pytest
import torch
from pytest import approx

from azmat.compose.head_word import HeadWord
from azmat.compose.network import Network, rating_loss
from azmat.compose.plugin import PluginFile
from azmat.errors import AzmatError
from azmat.systems.composer import open_plugin
from benchmarks.batching import COMPOSERS, by_recursion, gradient
from tests.compose.made_up import (
    LABELS,
    WORDS,
    random_sentences,
    random_vectors,
    right_branching,
    sentence,
)

VECTORS = random_vectors(24)


def shipped(name):
    torch.manual_seed(0)
    file = PluginFile(COMPOSERS / f"{name}.py")
    network = Network(file.names["Composer"], HeadWord(VECTORS, 0), LABELS, composes=True)
    for parameter in network.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    return network, file.names


def root(network, it):
    return network.nodes(network.batch([it], [it.gcg]), np.array([len(it.gcg) - 1]))[0]


def clause(subject, verb, thing):
    return sentence(f"{subject} {verb} {thing}", [(1, "dobj", "left"), (0, "nsubj", "right")])


@pytest.mark.parametrize("name", ["learned_matrices", "tree_lstm"])
def test_batching_by_depth_gives_the_gradients_of_plain_recursion(name):
    network, _ = shipped(name)
    sentences = random_sentences(40)
    everything = network.batch(sentences, [it.gcg for it in sentences])
    chosen = np.array([*range(20, 0, -1), 3, 3])
    alone = network.batch(*zip(*((sentences[at], sentences[at].gcg) for at in chosen), strict=True))
    targets = torch.linspace(0, 1, 11)
    ours = gradient(network, network(everything.take(chosen)), targets)
    theirs = gradient(network, by_recursion(network, alone), targets)
    assert (ours - theirs).norm() < 1e-4 * theirs.norm()


def test_the_tree_lstm_is_tais_child_sum_over_the_dependencies():
    network, _ = shipped("tree_lstm")
    lstm = network.composer

    def unit(word, *dependents):
        x = torch.tensor(VECTORS.table[word])
        i, o, u, f = lstm.W(5 * x / x.norm()).chunk(4)
        to_i, to_o, to_u, to_f = lstm.U.weight.chunk(4)
        total = sum((h for h, _ in dependents), torch.zeros(len(i)))
        c = (i + to_i @ total).sigmoid() * (u + to_u @ total).tanh()
        c = c + sum((f + to_f @ h).sigmoid() * its for h, its in dependents)
        return (o + to_o @ total).sigmoid() * c.tanh(), c

    it = sentence("w0 w1 w2 w3", [(0, "amod", "right"), (1, "dobj", "left"), (0, "nsubj", "right")])
    expected, _ = unit("w2", unit("w1", unit("w0")), unit("w3"))
    torch.testing.assert_close(root(network, it), expected)


def test_a_learned_phrase_is_its_labels_matrix_and_then_a_pointwise_product():
    network, names = shipped("learned_matrices")
    it, label = network.composer, 1 + LABELS.index("nsubj")
    matrix = torch.diag(it.a[label] + it.b[label] * it.S[label])
    matrix += names["SLOWER"] * torch.outer(it.U[label], it.V[:, label])
    dependent, head = it.leaf(torch.tensor(VECTORS.lookup(["w0", "w1"])[0]))
    found = root(network, sentence("w0 w1", [(0, "nsubj", "right")]))
    torch.testing.assert_close(1 + found, (1 + matrix @ dependent) * (1 + head))
    assert root(network, right_branching(500)).isfinite().all()


def test_a_rating_is_shared_between_the_two_classes_beside_it():
    chances = torch.tensor([[0.1, 0.2, 0.3, 0.15, 0.25]])
    # 3.6 on Tai et al.'s scale from 1 to 5.
    expected = -0.4 * np.log(0.3) - 0.6 * np.log(0.15)
    assert rating_loss(chances.log(), torch.tensor([0.65])).item() == approx(expected)


def swapped_roles(count, seed):
    """Both sentences have the same words. Only the roles tell a high rating from a low one."""
    generator, firsts, seconds = np.random.default_rng(seed), [], []
    ratings = np.arange(count) % 2 * 4.0
    for rating in ratings:
        a, verb, b = generator.choice(WORDS, 3, replace=False)
        fronted = sentence(f"{b} {a} {verb}", [(1, "nsubj", "right"), (0, "dobj", "right")])
        firsts.append(clause(a, verb, b))
        seconds.append(fronted if rating else clause(b, verb, a))
    sentences = firsts + seconds
    return sentences, [it.gcg for it in sentences], np.arange(2 * count).reshape(2, -1), ratings


def test_training_finds_a_planted_effect_of_roles_that_the_leaves_cannot_and_repeats_itself():
    plugin = open_plugin(PluginFile(COMPOSERS / "learned_matrices.py"), VECTORS, 0)
    training, (sentences, trees, pairs, ratings) = swapped_roles(200, 0), swapped_roles(200, 1)

    def predictions(composes, seed):
        composer = plugin.fitted(plugin.fit(training, composes, seed), composes)
        return composer.rate(composer.compose(sentences, trees), trees, pairs)

    found = predictions(True, 0)
    assert np.abs(found - ratings / 4).mean() < 0.1
    assert np.abs(predictions(False, 0) - ratings / 4).mean() > 0.45
    assert found.tolist() == predictions(True, 0).tolist() != predictions(True, 1).tolist()


MINE = """import torch
class Composer(torch.nn.Module):
    def __init__(self, dimensions, labels):
        super().__init__()
        self.leaf = torch.nn.Linear(dimensions, 4)
    def compose(self, head, dependent, phrases):
        """


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("return head @ dependent", "line 7: RuntimeError"),
        ("return head[:, :2]", r"compose returned shape \(8, 2\), not \(8, 4\)"),
        ("pass", "compose returned NoneType"),
        ("return head / 0", "not finite"),
        ("return head\n    epochs = 0", "epochs must be"),
        ("return head\n    label_set = 'mine'", "label_set must be"),
    ],
)
def test_faults_name_the_file(tmp_path, rest, message):
    (tmp_path / "mine.py").write_text(MINE + rest)
    with pytest.raises(AzmatError, match=rf"mine\.py.*{message}"):
        plugin = open_plugin(PluginFile(tmp_path / "mine.py"), VECTORS, 0)
        plugin.fit(swapped_roles(4, 0), True, 0)
