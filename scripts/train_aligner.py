"""Train the network that links chunks, on SemEval-2016's interpretable STS.

python -m scripts.train_aligner

It learns from the accounts of both shipped additive models, so that it serves either. Pairs that
are also in SemEval 2015 are left out. benchmarks/chunks.py cross-validates this fit.
"""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

import azmat
from azmat.artifacts import write_arrays
from azmat.datasets.semeval import fetch_semeval
from azmat.systems.account import Account
from azmat.tasks.explain.explaining import account_for
from azmat.tasks.explain.linking import FORMAT, KINDS, MIRRORED, SHIPPED, Chunks, Network
from azmat.tasks.explain.words import Words, cut
from scripts.ists import AlignedPair, TokenLink, fetch_ists, outside_test_year, read_ists

MODELS = ("static", "contextual")
UNITS, PENALTY, STEP, EPOCHS = 32, 0.05, 0.0015, 25


def training_data(*models: str) -> tuple[list[AlignedPair], dict[str, list[Account]]]:
    """People's alignments, and each model's accounts of the same pairs."""
    gold = outside_test_year(read_ists(fetch_ists()), fetch_semeval())
    texts = [(pair.a, pair.b) for pair in gold]
    results = {name: account_for(azmat.load(name)._explainer(), texts) for name in models}
    return gold, {
        name: [account for account, _ in found if account] for name, found in results.items()
    }


def fit_aligner(
    gold: Sequence[AlignedPair], by_model: Sequence[Sequence[Account]], members: int = 4
) -> Network:
    """Networks side by side, whose logits are averaged. They take the models' accounts in turn."""
    examples, fitted = [_examples(gold, accounts) for accounts in by_model], []
    for seed in range(members):
        member = MLPClassifier(
            (UNITS,), alpha=PENALTY, learning_rate_init=STEP, max_iter=EPOCHS, random_state=seed
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted.append(member.fit(*examples[seed % len(examples)]))
    classes, seen = len(KINDS) + 1, fitted[0].classes_
    # A class with no example is never predicted.
    output, output_bias = np.zeros((UNITS * members, classes)), np.full(classes, -30.0)
    output[:, seen] = np.vstack([member.coefs_[1] for member in fitted]) / members
    output_bias[seen] = np.mean([member.intercepts_[1] for member in fitted], axis=0)
    hidden = np.hstack([member.coefs_[0] for member in fitted])
    hidden_bias = np.hstack([member.intercepts_[0] for member in fitted])
    arrays = hidden, hidden_bias, output, output_bias
    return Network(*(array.astype(np.float32) for array in arrays))


def _examples(
    gold: Sequence[AlignedPair], accounts: Sequence[Account]
) -> tuple[np.ndarray, np.ndarray]:
    """A cell has a link's class if that link joins a good part of its two chunks' words."""
    words = Words(accounts)
    chunks, links = Chunks(words, cut(words)), [link for pair in gold for link in pair.links]
    link_of = np.where(words.is_word, np.fromiter(_gold_links(gold, words), int), -1)
    i, j = words.grid.row, words.grid.column
    joined = (link_of[i] == link_of[j]) & (link_of[i] >= 0) & (i < j)
    i, j = i[joined], j[joined]
    counts = Counter(zip(chunks.of_word[i], chunks.of_word[j], link_of[i], strict=True))
    sizes, labels = chunks.total(words.is_word), np.zeros(len(chunks.grid.row), int)
    for (x, y, link), count in reversed(counts.most_common()):
        if count >= 0.3 * sizes[x] * sizes[y] and (label := _label(links[link])):
            labels[chunks.grid.at(x, y)], labels[chunks.grid.at(y, x)] = label, MIRRORED[label]
    return chunks.features(), labels


def _gold_links(gold: Sequence[AlignedPair], words: Words) -> Iterator[int]:
    """For each of the parser's words, the number of people's link that holds it, or -1."""
    starts, done = iter(np.split(words.spans[:, 0], words.grid.first[1:])), 0
    for pair in gold:
        for text, sides in (
            (pair.a, [link.a for link in pair.links]),
            (pair.b, [link.b for link in pair.links]),
        ):
            held = {token: number for number, side in enumerate(sides, done) for token in side}
            yield from (held.get(text.count(" ", 0, start), -1) for start in next(starts))
        done += len(pair.links)


def _label(link: TokenLink) -> int:
    errors = {
        label: abs(score - (link.similarity or 0))
        for label, (relation, score) in enumerate(KINDS, 1)
        if relation == link.relation
    }
    return min(errors, key=errors.__getitem__, default=0)


if __name__ == "__main__":
    gold, accounts = training_data(*MODELS)
    network = fit_aligner(gold, list(accounts.values()))
    write_arrays(SHIPPED, network._asdict(), FORMAT, compress=True)
    print(f"Wrote {SHIPPED}, from {len(gold):,} pairs")
