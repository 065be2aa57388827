"""Check the bootstrap and the phrase study on simulated ratings, where the truth is known.

python benchmarks/simulation.py [--trials 1000] [--resamples 2000]
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Sequence
from time import perf_counter

import numpy as np
import pandas as pd

from azmat.compose.composer import Composer
from azmat.compose.head_word import HeadWord
from azmat.compose.pooled import PairChunk
from azmat.compose.role_binding import RoleBinding
from azmat.compose.weighted_sum import WeightedSum
from azmat.experiment.scores import measure_effects
from azmat.experiment.stages.phrases import fit_arms
from azmat.stats.bootstrap import Bootstrap
from azmat.stats.correlation import spearman, summarise
from azmat.stats.ridge import UNBOUNDED, RidgeFolds
from azmat.trees.sentence import Sentence
from azmat.trees.tree import Dependencies

SIZES_2015 = (375, 750, 375, 750, 750)
COMPARISONS = 10
# The same noise for all the rivals, so that their true differences from the first are 0.
NOISE = {"better": 0.3, **{f"rival {number}": 0.35 for number in range(COMPARISONS + 1)}}
Rates = dict[str, float]
Pooled = list[tuple[str, pd.DataFrame]]
NOUNS, VERBS = ([f"{kind}{number}" for number in range(100)] for kind in ("noun", "verb"))


def draw(
    random: np.random.Generator, sizes: Sequence[int]
) -> tuple[np.ndarray, dict[str, np.ndarray], np.ndarray]:
    """Skewed ratings with ties, and clipped predictions whose heavy-tailed errors are shared."""
    domain = np.repeat(np.arange(len(sizes)), sizes)
    truth = 5 * random.beta(0.6 + 0.4 * domain, 1.2)
    gold = (5 * (truth + random.normal(0, 0.4, len(domain)))).round().clip(0, 25) / 5
    shared = truth + random.standard_t(5, len(domain)) * (0.5 + 0.1 * truth)
    predictions = {
        name: (shared + random.normal(0, noise, len(domain))).clip(0, 5)
        for name, noise in NOISE.items()
    }
    return gold, predictions, domain.astype(str)


def check_bootstrap(sizes: Sequence[int], trials: int, resamples: int, scale: int) -> Rates:
    """The truth is taken from one sample ``scale`` times as large."""
    random = np.random.default_rng(0)
    gold, predictions, domains = draw(random, [size * scale for size in sizes])
    better, rival = (summarise(gold, predictions[s], domains) for s in ("better", "rival 0"))
    assert better.weighted_mean is not None and rival.weighted_mean is not None
    gain = better.weighted_mean - rival.weighted_mean
    hits = defaultdict(list)
    for trial in range(trials):
        bootstrap = Bootstrap(*draw(random, sizes), resamples=resamples, seed=trial)
        for name, found, true in (
            ("a weighted mean r", bootstrap.interval("better"), better.weighted_mean),
            ("a pooled r", bootstrap.interval("better", "pooled"), better.pooled),
            ("one domain's r", bootstrap.interval("better", domain="0"), better.by_domain["0"]),
            ("a difference", bootstrap.difference("better", "rival 0"), gain),
        ):
            low, high = np.array([found.low, found.high], dtype=float)
            hits[f"coverage of {name}"].append(low <= true <= high)
        for name, rivals, comparisons in (
            ("one comparison", 1, 1),
            ("any of ten, uncorrected", COMPARISONS, 1),
            ("any of ten, corrected", COMPARISONS, COMPARISONS),
        ):
            tests = (
                bootstrap.difference("rival 0", f"rival {number + 1}", comparisons=comparisons)
                for number in range(rivals)
            )
            hits[f"false positives, {name}"].append(any(_below(test.p) for test in tests))
    return {name: float(np.mean(found)) for name, found in hits.items()}


def _below(p: float | None) -> bool:
    return p is not None and p < 0.05


def simulated_study(
    random: np.random.Generator, per_domain: int, signal: float, composers: int
) -> tuple[pd.DataFrame, Pooled]:
    """Eight training and five test domains. Random phrases are noise; real ones add ``signal``."""
    domain = np.repeat(np.arange(13), per_domain)
    n = len(domain)
    words, phrases, unexplained = random.normal(size=(3, n))
    pairs = pd.DataFrame(
        {
            "pair": np.arange(n),
            "split": np.where(domain < 8, "train", "test"),
            "domain": domain.astype(str),
            "gold": words + 0.5 * phrases + 0.7 * unexplained + 0.2 * domain,
        }
    )
    pooled = []
    for composer in range(composers):
        columns = {
            f"{group}.{number}": source + random.normal(size=n)
            for group, source in (("leaves", words), ("phrases", signal * phrases), ("random", 0))
            for number in range(10)
        }
        table = pd.DataFrame({"pair": pairs["pair"], "has_phrases": True, **columns})
        pooled.append((f"composer {composer}", table))
    return pairs, pooled


def run_study(
    pairs: pd.DataFrame, pooled: Pooled, resamples: int, seed: int
) -> dict[str, pd.DataFrame]:
    predictions, _ = fit_arms(pairs, pooled, [0.001, 0.01, 0.1, 1], seed, UNBOUNDED)
    params = {"seed": seed, "statistics": {"resamples": resamples, "confidence": 0.95}}
    return {"predictions": predictions, **measure_effects(pairs, predictions, params)}


def check_study(trials: int, resamples: int, per_domain: int = 600) -> Rates:
    """The whole study, tuning included, when phrases carry nothing."""
    random = np.random.default_rng(1)
    hits = defaultdict(list)
    for trial in range(trials):
        pairs, pooled = simulated_study(random, per_domain, signal=0, composers=5)
        study = run_study(pairs, pooled, resamples, trial)
        for split, effects in study["effects"].groupby("split"):
            hits[f"{split}: any effect significantly above 0"].append((effects["low"] > 0).any())
            hits[f"{split}: any effect significantly below 0"].append((effects["high"] < 0).any())
    return {name: float(np.mean(found)) for name, found in hits.items()}


class RandomVectors:
    dimensions = 100

    def __init__(self, random: np.random.Generator) -> None:
        words = [*NOUNS, *VERBS, "was", "by"]
        self.table = dict(zip(words, random.normal(size=(len(words), 100)), strict=True))

    def lookup(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        return np.array([self.table[it] for it in words], np.float32), np.ones(len(words), bool)


def clause(agent: str, verb: str, patient: str, passive: bool) -> Sentence:
    rows = [(agent, "NN", 1, "nsubj"), (verb, "VBD", -1, "ROOT"), (patient, "NN", 1, "dobj")]
    if passive:
        rows = [(patient, "NN", 2, "nsubjpass"), ("was", "VBD", 2, "auxpass")]
        rows += [(verb, "VBN", -1, "ROOT"), ("by", "IN", 2, "agent"), (agent, "NN", 3, "pobj")]
    words, tags, heads, labels = zip(*rows, strict=True)
    upos = tuple({"N": "NOUN", "V": "VERB", "I": "ADP"}[tag[0]] for tag in tags)
    parse = Dependencies(words, words, upos, tags, heads, labels, "clearnlp")
    return Sentence(" ".join(words), parse)


def planted_study(
    random: np.random.Generator, families: int, effect: float
) -> tuple[pd.DataFrame, Pooled]:
    """Clauses, each against three variants, through the real composers, controls and features.

    A rating is the number of words kept, less ``effect`` for each noun that changes its role,
    plus noise. Swaps and passives are drawn apart from each other and from the words, so neither
    a bag of words nor their order shows a swap.
    """
    rows, parsed = [], []
    for family in range(families):
        nouns, verbs = random.choice(NOUNS, 4, False), random.choice(VERBS, 2, False)
        first, others = [nouns[0], verbs[0], nouns[1]], [nouns[2], verbs[1], nouns[3]]
        for _ in range(3):
            kept, (swap, *passive) = random.random(3) < 0.7, random.random(3) < 0.5
            agent, verb, patient = np.where(kept, first, others)[:: -1 if swap else 1]
            a = clause(first[0], first[1], first[2], passive[0])
            parsed.append((a, clause(agent, verb, patient, passive[1])))
            gold = kept.sum() - effect * swap * kept[::2].sum() + random.normal(0, 0.4)
            rows.append(("test" if family % 2 else "train", "planted", family, gold))
    pairs = pd.DataFrame(rows, columns=["split", "domain", "family", "gold"])
    pairs["pair"] = pairs.index
    chunk, vectors = PairChunk(parsed, seed=0), RandomVectors(random)
    composers: dict[str, Composer] = {
        "G": HeadWord(vectors, 0),
        "weighted-sum": WeightedSum(vectors, 0),
        "role-binding": RoleBinding(vectors, 0),
    }
    return pairs, [
        (name, chunk.pool(it, name == "role-binding").assign(pair=pairs["pair"]))
        for name, it in composers.items()
    ]


def check_planted(effect: float, trials: int, resamples: int) -> Rates:
    """How often an interval lies above zero on both development and test."""
    random = np.random.default_rng(3)
    hits = defaultdict(list)
    for trial in range(trials):
        effects = run_study(*planted_study(random, 500, effect), resamples, trial)["effects"]
        for (composer, contrast), both in effects.groupby(["composer", "contrast"]):
            hits[f"{composer}: {contrast}"].append((both["low"] > 0).all())
    return {name: float(np.mean(found)) for name, found in hits.items()}


def check_families(trials: int, resamples: int) -> Rates:
    """Coverage of Spearman's rho, on 100 families of 1 to 19 pairs that share their errors."""
    random = np.random.default_rng(4)

    def sample(families: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        family = np.repeat(np.arange(families), random.integers(1, 20, families))
        gold, error = random.normal(size=(2, families))[:, family] + random.normal(
            size=(2, len(family))
        )
        return gold, gold + error, family

    true, hits = spearman(*sample(100_000)[:2]), defaultdict(list)
    for trial in range(trials):
        gold, scores, family = sample(100)
        for name, unit in (("pairs", None), ("families", family)):
            found = Bootstrap(
                gold, {"": scores}, None, resamples, trial, method="spearman", families=unit
            ).interval("")
            low, high = np.array([found.low, found.high], dtype=float)
            hits[f"coverage, resampling {name}"].append(low <= true <= high)
    return {name: float(np.mean(found)) for name, found in hits.items()}


def compare_speed(resamples: int) -> None:
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    random = np.random.default_rng(2)
    gold, predictions, domains = draw(random, SIZES_2015)
    rows = [np.flatnonzero(domains == domain) for domain in np.unique(domains)]
    table = np.array([gold, *predictions.values()])
    features, folds = random.normal(size=(10_000, 70)), np.arange(10_000) % 8
    target, penalties = features.sum(axis=1), [0.0001, 0.001, 0.01, 0.1, 1]

    def loop() -> None:
        for _ in range(resamples):
            for at in rows:
                np.corrcoef(table[:, random.choice(at, len(at))])

    def scikit_learn() -> None:
        for penalty in penalties:
            model = make_pipeline(StandardScaler(), Ridge(alpha=penalty * 8750))
            cross_val_predict(model, features, target, cv=PredefinedSplit(folds))

    ours = _seconds(lambda: Bootstrap(gold, predictions, domains, resamples))
    print(f"bootstrap: {_seconds(loop) / ours:.1f} times as fast as a loop over numpy.corrcoef")
    ours = _seconds(lambda: RidgeFolds(features, target, folds).out_of_fold(penalties))
    print(f"ridge: {_seconds(scikit_learn) / ours:.1f} times as fast as scikit-learn's folds")


def _seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def _show(title: str, rates: Rates, trials: int) -> None:
    print(f"{title} ({trials} trials)")
    for name, rate in rates.items():
        print(f"  {name:52} {rate:6.1%} ± {np.sqrt(rate * (1 - rate) / trials):.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="fewer for the slow checks")
    parser.add_argument("--resamples", type=int, default=2000)
    args = parser.parse_args()
    for title, sizes, scale in (
        ("3,000 pairs in five domains, 95% intervals", SIZES_2015, 500),
        ("100 pairs in two domains, 95% intervals", (50, 50), 15_000),
    ):
        _show(title, check_bootstrap(sizes, args.trials, args.resamples, scale), args.trials)
    trials = max(1, args.trials // 10)
    _show("The phrase study on useless phrases", check_study(trials, args.resamples), trials)
    _show("Pairs in families", check_families(2 * trials, args.resamples // 4), 2 * trials)
    trials = max(1, args.trials // 100)
    for effect in (0, 0.25, 0.5):
        found = check_planted(effect, trials, args.resamples)
        _show(f"Gains found when a changed role costs {effect}", found, trials)
    compare_speed(args.resamples)


if __name__ == "__main__":
    main()
